/* Whether a node has news. Every job start asks, so this is apart from what calls the controller. */
#include "hooks/news.h"

#include <string.h>

#include "store/drain_state_file.h"
#include "store/event_file.h"
#include "util/wall_clock.h"

/* A comment can be overwritten, or lost with the controller's state, so one that has a note is looked at again. */
#define REVIEW_SECONDS (HOUR / SECOND)

void news_compose(const struct check *check, const struct event_log *log, struct node_note *note)
{
	struct drain_state state;

	*note = (struct node_note){ .severity = SEVERITY_NOTE };
	if (!check->config.publish)
		return;
	event_log_to_note(log, note);
	if (check->record.severity <= SEVERITY_NOTE)
		return;
	note->severity = check->record.severity;
	text_copy(note->summary, sizeof(note->summary), check->record.summary);
	if (note->severity == SEVERITY_FAIL) {
		drain_state_file_read(check->node, &state);
		note->withheld = state.withheld;
	}
}

uint32_t news_fingerprint(const struct node_note *note)
{
	static const enum code counting[] = { CODE_ERRORS, CODE_FLAP, CODE_UNREADABLE, CODE_HUNG };
	struct node_note steady = *note;
	char text[NOTE_SIZE], start[NAME_SIZE];

	steady.since = 0;
	for (size_t i = 0; i < sizeof(counting) / sizeof(*counting); i++) {
		text_format(start, sizeof(start), "ib:%s ", code_table[counting[i]].name);
		if (text_after(note->summary, start))
			steady.summary[node_note_finding_length(note)] = '\0';
	}
	node_note_render(&steady, "", text);
	return text[0] ? text_hash(HASH_START, text, strlen(text)) | 1 : 0;
}

/* An earlier boot may have left a note that the log does not know of: its disk was full, or the image is new. */
static bool is_time_to_review(const struct publication *published)
{
	int64_t age = wall_clock_now() - published->at;

	if (!published->at)
		return clock_uptime() < HOUR;
	return age > clock_uptime() / SECOND || (published->fingerprint && (age >= REVIEW_SECONDS || age < 0));
}

bool news_note_is_due(const struct check *check, struct event_log *log)
{
	const struct publication *published = event_log_publication(log, check->node);
	struct node_note note;

	/* A check that did not get its turn has seen nothing. */
	if (check->missed_lock)
		return false;
	news_compose(check, log, &note);
	if (news_fingerprint(&note) != published->fingerprint)
		return true;
	return check->options.depth == DEPTH_HEALTH &&
	       ((check->config.publish && is_time_to_review(published)) || event_file_has_doubt(check->node));
}

bool news_is_due(const struct check *check)
{
	struct event_log log;

	event_file_load(&log);
	return event_log_is_pending(&log) || news_note_is_due(check, &log);
}
