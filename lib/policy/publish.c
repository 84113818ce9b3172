#include "policy/publish.h"

#include "util/macros.h"

#define MOST_FINDINGS 16

/* A message with a running count in it is brought up to date this often. */
#define MESSAGE_LIFE HOUR

/* A note is the admins' business if the site says so, or if that is all that its code ever is. */
static bool is_published(const struct drain *drain, const struct finding *finding)
{
	const struct config *config = drain->config;
	enum severity of_code = config->codes[finding->code].moved ? config->codes[finding->code].to
								   : code_table[finding->code].severity;

	return finding->severity > SEVERITY_INFO || of_code == SEVERITY_INFO;
}

static uint32_t hash_number(uint32_t hash, int64_t number)
{
	return text_hash(hash, &number, sizeof(number));
}

static uint32_t hash_findings(uint32_t hash, const struct drain *drain, enum severity least)
{
	for_each_finding(finding, drain->own.verdict) {
		if (finding->severity >= least && is_published(drain, finding)) {
			hash = hash_number(hash, finding->code * (SEVERITY_FAIL + 1) + finding->severity);
			hash = text_hash(hash, finding->subject, strlen(finding->subject));
		}
	}
	return hash;
}

/* Of what a job start has to tell at once; 0 for nothing. */
static uint32_t hash_urgent(const struct drain *drain, enum why_in_service withheld)
{
	uint32_t hash = hash_findings(HASH_START, drain, SEVERITY_WARN);

	for_each_logged(logged, &drain->own.history->log)
		hash = hash_number(hash_number(hash, logged->event.before), logged->event.cause);
	return drain->config->publish && hash != HASH_START ? hash_number(hash, withheld) | 1 : 0;
}

/* Of what can wait for the health check. Each node's day starts at a time of its own, which spreads the stamps. */
static uint32_t hash_stamp(const struct drain *drain)
{
	const struct stamp *stamp = &drain->own.stamp;
	int64_t offset = (int64_t)(text_hash(HASH_START, drain->node, strlen(drain->node)) * UINT64_C(2654435761) %
				   (DAY / SECOND));
	uint32_t hash = text_hash(HASH_START, stamp->version, strlen(stamp->version));

	if (!drain->config->publish)
		return 1;
	hash = hash_number(hash_number(hash, stamp->has_bad_config), (stamp->checked + offset) / (DAY / SECOND));
	return hash_findings(hash, drain, SEVERITY_INFO) | 1;
}

static bool is_due(const struct drain *drain, enum why_in_service withheld)
{
	const struct drain_memory *memory = drain->own.memory;

	return hash_urgent(drain, withheld) != memory->published ||
	       (drain->caller == CALLER_HEALTH && hash_stamp(drain) != memory->stamp);
}

bool publish_is_due(const struct drain *drain)
{
	return is_due(drain, drain->own.memory->withheld);
}

static int64_t since_when(const struct node_finding *finding, const struct node_note *old, int64_t now)
{
	for_each_in(known, old->findings, old->finding_count)
		if (known->code == finding->code && strcmp(known->subject, finding->subject) == 0)
			return known->since;
	return now;
}

static void compose(const struct drain *drain, struct node_note *note)
{
	const struct event_log *log = &drain->own.history->log;
	const struct stamp *old = &drain->self->note.stamp;
	struct node_finding *finding;
	struct link_event *event;

	*note = (struct node_note){ .stamp = drain->own.stamp,
				    .withheld = drain->withheld,
				    .is_cut_off = drain->own.is_cut_off,
				    .incomplete_before = log->incomplete_before };
	note->stamp.first = old->checked ? MIN(old->first, note->stamp.checked) : note->stamp.checked;
	for_each_finding(found, drain->own.verdict) {
		if (!is_published(drain, found))
			continue;
		if (note->finding_count == MOST_FINDINGS ||
		    !(finding = ARRAY_ADD(note->findings, note->finding_count))) {
			note->omitted_findings++;
			continue;
		}
		*finding = reason_finding_of(found);
		finding->since = since_when(finding, &drain->self->note, note->stamp.checked);
	}
	for_each_logged(logged, log)
		if ((event = ARRAY_ADD(note->events, note->event_count)))
			*event = logged->event;
}

/* An admin or another tool may have overwritten the note, and a controller may have lost the latest. */
static bool is_amiss(const struct drain *drain)
{
	const struct node_note *note = &drain->self->note;
	enum severity severity = drain->own.verdict->severity;

	if (!drain->config->publish || drain->self->note_status == NOTE_NO_PLACE)
		return drain->self->note_status == NOTE_READ;
	return node_note_severity(note) != severity || note->withheld != drain->withheld ||
	       note->is_cut_off != drain->own.is_cut_off ||
	       drain->own.stamp.checked - note->stamp.checked >=
		       (severity > SEVERITY_INFO ? MESSAGE_LIFE : DAY) / SECOND;
}

enum drain_step publish_note(struct drain *drain)
{
	struct drain_memory *memory = drain->own.memory;
	struct event_log *log = &drain->own.history->log;
	char text[NOTE_SIZE] = "";
	struct node_note note;

	if (drain->last_step == STEP_PUBLISH ||
	    (!is_due(drain, drain->withheld) && !(drain->self && is_amiss(drain))))
		return STEP_DONE;
	if (drain->last_step != STEP_LOAD_NODE)
		return STEP_LOAD_NODE;
	const struct node_note *old = &drain->self->note;

	if (!memory->stamp) {
		event_log_adopt(log, old->events, old->event_count);
		log->incomplete_before = MAX(log->incomplete_before, old->incomplete_before);
		event_log_expire(log, drain->own.stamp.checked, drain->own.history->lifetime.now);
	}
	memory->published = hash_urgent(drain, drain->withheld);
	memory->stamp = hash_stamp(drain);
	if (drain->config->publish) {
		compose(drain, &note);
		node_note_render(&note, drain->node, text);
		node_note_clear(&note);
	}
	free(drain->comment);
	drain->comment = node_note_replace(drain->self->comment, text);
	return drain->comment && strcmp(drain->comment, drain->self->comment) != 0 ? STEP_PUBLISH : STEP_DONE;
}
