#include "hooks/news.h"

#include <stdlib.h>
#include <string.h>

#include "slurm/cluster.h"
#include "slurm/node_comment.h"
#include "store/event_file.h"
#include "util/file.h"
#include "util/log.h"
#include "util/paths.h"
#include "util/wall_clock.h"

#define LOCK_WAIT (3 * SECOND)

static int64_t since_when(const struct node_note *note, const struct node_note *old)
{
	size_t length = node_note_finding_length(note);

	if (!note->summary[0])
		return 0;
	if (length == node_note_finding_length(old) && strncmp(note->summary, old->summary, length) == 0)
		return old->since;
	return wall_clock_now();
}

/* Brings the event log up to date, and gives the note that follows the old one. */
static void renew(const struct check *check, const struct node_note *old, struct node_note *note)
{
	struct event_log log;
	struct error error;
	int lock = event_file_begin(&log, &error);

	if (lock < 0)
		event_file_load(&log);
	if (!event_log_publication(&log, check->node)->at)
		event_log_adopt(&log, old);
	event_log_expire(&log, wall_clock_now() - NOTE_EVENT_LIFE / SECOND);
	news_compose(check, &log, note);
	note->since = since_when(note, old);
	if (lock >= 0)
		event_file_commit(lock, &log, &error);
}

static int mark_published(const char *node, uint32_t fingerprint, struct error *error)
{
	struct event_log log;
	int lock = event_file_begin(&log, error);

	if (lock < 0)
		return -1;
	struct publication *published = event_log_publication(&log, node);

	published->fingerprint = fingerprint;
	published->at = wall_clock_now();
	return event_file_commit(lock, &log, error);
}

static int publish(const struct check *check, struct error *error)
{
	struct node_note old, note;
	char text[NOTE_SIZE], *comment, *renewed;

	if (node_comment_load(check->node, &comment, error) < 0)
		return -1;
	node_note_parse(comment, check->node, &old);
	renew(check, &old, &note);
	node_note_render(&note, check->node, text);
	renewed = node_note_replace(comment, text);
	int result = renewed ? 0 : error_set(error, "out of memory");

	if (renewed && strcmp(renewed, comment) != 0)
		result = node_comment_save(check->node, renewed, error);
	free(comment);
	free(renewed);
	if (result == 0)
		result = mark_published(check->node, news_fingerprint(&note), error);

	/* An update that failed may have been made all the same. */
	event_file_set_doubt(check->node, result < 0);
	return result;
}

static int tell_locked(const struct check *check, const struct failed_step *step, struct error *error)
{
	struct event_log log;

	cluster_connect();
	if (news_tell_jobs(check, step, error) < 0)
		return -1;
	event_file_load(&log);
	return news_note_is_due(check, &log) ? publish(check, error) : 0;
}

/*
 * Checks take turns, so that each thing is told once. One that does not get its turn leaves its news to the next.
 */
void news_tell(const struct check *check, const struct failed_step *step)
{
	struct error error;
	int lock = file_open_private(RUN_FOLDER "/news.lock", &error);

	if (lock < 0 || (file_lock(lock, clock_uptime() + LOCK_WAIT) == 0 && tell_locked(check, step, &error) < 0))
		log_line(LOG_NOTICE, "will tell the cluster later: %s", error.text);
	file_close(lock);
}
