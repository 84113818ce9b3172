/* The last stage of the drain rule: what a node publishes in its Comment, and when. */
#include "drain/drain.h"

#define MOST_FINDINGS 16

/* A message with a running count in it is brought up to date this often. */
#define MESSAGE_LIFE HOUR

/* A mere `note` is left out if its code usually warns or fails. One that the site has made a `note` is not. */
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

/* A hash of what even a job start publishes at once: warnings, failures and link events. 0 for none. */
static uint32_t hash_urgent(const struct drain *drain, enum why_in_service why_in_service)
{
	uint32_t hash = hash_findings(HASH_START, drain, SEVERITY_WARN);

	for_each_logged(logged, &drain->own.history->log)
		hash = hash_number(hash_number(hash, logged->event.before), logged->event.cause);
	return drain->config->publish && hash != HASH_START ? hash_number(hash, why_in_service) | 1 : 0;
}

/* When ResumeAfter began, or will begin once the losses of a `flap` have aged out. 0 if no return is in sight. */
static int64_t sound_from(const struct drain *drain)
{
	const struct event_log *log = &drain->own.history->log;
	const struct episode *current = episodes_drain(&drain->own.memory->episodes);
	int64_t from = drain->own.memory->clean_since;

	if (!current || current->waits_for_admin)
		return 0;
	for_each_finding(found, drain->own.verdict) {
		if (found->severity < SEVERITY_FAIL)
			continue;
		if (found->code != CODE_FLAP)
			return 0;
		for_each_logged(logged, log) {
			int64_t losses = event_log_flaps(log, history_key(found->adapter), found->port->number,
							 logged->since);

			if (losses >= drain->config->limits.flaps_per_day)
				from = MAX(from, logged->since + DAY);
			else if (losses >= drain->config->limits.flaps_per_hour)
				from = MAX(from, logged->since + HOUR);
		}
	}
	return from;
}

static uint32_t hash_week(uint32_t hash, const struct drain_memory *memory)
{
	for_each_in(episode, memory->episodes.items, memory->episodes.count) {
		hash = hash_number(hash_number(hash, episode->until), episode->repeats);
		hash = hash_number(hash, episode->kind * 2 + episode->waits_for_admin);
	}
	return hash;
}

/* A hash of what only the health check publishes. Each node's day starts at its own time, to spread the calls. */
static uint32_t hash_stamp(const struct drain *drain)
{
	const struct stamp *stamp = &drain->own.stamp;
	int64_t offset = (int64_t)(text_hash(HASH_START, drain->node, strlen(drain->node)) * UINT64_C(2654435761) %
				   (DAY / SECOND));
	uint32_t hash = text_hash(HASH_START, stamp->version, strlen(stamp->version));

	if (!drain->config->publish)
		return 1;
	hash = hash_number(hash_number(hash, stamp->has_bad_config), (stamp->checked + offset) / (DAY / SECOND));
	hash = hash_week(hash_number(hash_number(hash, stamp->config), sound_from(drain)), drain->own.memory);
	return hash_findings(hash, drain, SEVERITY_INFO) | 1;
}

static bool is_due(const struct drain *drain, enum why_in_service why_in_service)
{
	const struct drain_memory *memory = drain->own.memory;

	return hash_urgent(drain, why_in_service) != memory->published ||
	       (drain->caller == CALLER_HEALTH && hash_stamp(drain) != memory->stamp);
}

bool publish_is_due(const struct drain *drain)
{
	return is_due(drain, drain->own.memory->why_in_service);
}

static int64_t since_when(const struct finding *finding, const struct node_note *old, int64_t now)
{
	for_each_in(known, old->findings, old->finding_count)
		if (known->code == finding->code && known->severity >= finding->severity &&
		    strcmp(known->subject, finding->subject) == 0)
			return known->since;
	return now;
}

static void render(const struct drain *drain, char text[NOTE_SIZE])
{
	const struct event_log *log = &drain->own.history->log;
	const struct drain_memory *memory = drain->own.memory;
	const struct stamp *old = &drain->self->note.stamp;
	struct node_finding findings[MOST_FINDINGS];
	struct node_note note = { .stamp = drain->own.stamp,
				  .why_in_service = drain->why_in_service,
				  .is_cut_off = drain->own.is_cut_off,
				  .findings = findings,
				  .incomplete_before = log->incomplete_before,
				  .episodes = memory->episodes };
	int64_t now = note.stamp.checked, resume_after = drain->config->resume_after, sound = sound_from(drain);

	note.stamp.first = old->checked ? MIN(old->first, now) : now;
	note.stamp.action = drain->config->observe ? ACTION_OBSERVE : ACTION_DRAIN;
	note.stamp.resume_after = resume_after / SECOND;
	if (sound)
		note.returns_at = now + MAX(sound + resume_after - own_check_now(drain), 0) / SECOND;
	for_each_finding(found, drain->own.verdict) {
		if (is_published(drain, found) && note.finding_count < MOST_FINDINGS) {
			findings[note.finding_count] = reason_finding_of(found);
			findings[note.finding_count++].since = since_when(found, &drain->self->note, now);
		} else {
			note.omitted_findings += is_published(drain, found);
		}
	}
	for_each_logged(logged, log)
		ARRAY_PUSH(note.events, note.event_count, logged->event);
	node_note_render(&note, drain->node, text);
	free(note.events);
}

/* A history without a stamp may be new, as after a boot without a disk. The note then still has the past week. */
static void adopt_note(const struct own_check *own, const struct node_note *old)
{
	struct event_log *log = &own->history->log;
	struct drain_memory *memory = own->memory;
	int64_t now = own->stamp.checked, last = MIN(MAX(memory->watched_until, old->stamp.checked), now);

	event_log_adopt(log, old->events, old->event_count);
	log->incomplete_before = MAX(log->incomplete_before, old->incomplete_before);
	event_log_expire(log, now, own->history->lifetime.now);
	episodes_adopt(&memory->episodes, &old->episodes, old->stamp.checked);
	if (old->stamp.checked && (memory->has_rebooted || !memory->watched_until))
		episodes_add(&memory->episodes, &(struct episode){ EPISODE_REBOOT, .from = last, .until = now });
	memory->has_rebooted = false;
	memory->watched_until = now;
	episodes_expire(&memory->episodes, now);
}

/* Whether the controller's copy of the note is wrong or old: others can overwrite it, and Slurm can lose it. */
static bool is_amiss(const struct drain *drain)
{
	const struct node_note *note = &drain->self->note;
	enum severity severity = drain->own.verdict->severity;

	if (!drain->config->publish || drain->self->note_status == NOTE_NO_PLACE)
		return drain->self->note_status == NOTE_READ;
	return node_note_severity(note) != severity || note->why_in_service != drain->why_in_service ||
	       note->is_cut_off != drain->own.is_cut_off ||
	       drain->own.stamp.checked - note->stamp.checked >=
		       (severity > SEVERITY_INFO ? MESSAGE_LIFE : DAY) / SECOND;
}

enum drain_request publish_note(struct drain *drain)
{
	struct drain_memory *memory = drain->own.memory;
	char text[NOTE_SIZE] = "";

	if (drain->last_request == DO_PUBLISH) {
		memory->stamp = hash_stamp(drain);
		return DO_NOTHING;
	}
	if (!is_due(drain, drain->why_in_service) && !(drain->self && is_amiss(drain)))
		return DO_NOTHING;
	if (drain->last_request != DO_LOAD_NODE)
		return DO_LOAD_NODE;
	if (!memory->stamp)
		adopt_note(&drain->own, &drain->self->note);
	memory->published = hash_urgent(drain, drain->why_in_service);
	memory->stamp = hash_stamp(drain);
	if (drain->config->publish)
		render(drain, text);
	free(drain->comment);
	drain->comment = node_comment_with_note(drain->self->comment, text);
	if (!drain->comment || strcmp(drain->comment, drain->self->comment) == 0)
		return DO_NOTHING;

	/* If the call fails, the Comment may hold either note, and the next health check must look. */
	memory->stamp = 0;
	return DO_PUBLISH;
}
