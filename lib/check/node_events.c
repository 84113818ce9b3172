/* The check's stage that finds link events, and puts them in the node's event log with their times and jobs. */
#include "check/stages.h"

#include <inttypes.h>
#include <string.h>

#include "rules/events.h"
#include "store/event_file.h"
#include "store/node_jobs.h"
#include "store/record_file.h"
#include "util/macros.h"
#include "util/wall_clock.h"

#define LONGEST_STEP (10 * SECOND)
#define MOST_JOBS (JOB_LIST_SIZE / sizeof("67108863"))

/*
 * The history dates checks in steps of seconds. The record of the last one, if it saw the ports, has the instant.
 */
static int64_t last_check_at(const struct history *before)
{
	struct record record = { 0 };
	struct error ignored;
	bool is_known = record_file_load(&record, &ignored) == 0 && record.severity != SEVERITY_UNKNOWN;
	int64_t later = is_known ? clock_between(&before->lifetime.read_at, &record.taken) : 0;

	record_clear(&record);
	return before->lifetime.now + (later > 0 && later < LONGEST_STEP ? later : 0);
}

static void add_jobs(struct logged_event *logged, int64_t since, uint32_t starting_job)
{
	uint32_t jobs[MOST_JOBS];
	size_t count = node_jobs_since(since, jobs, MOST_JOBS), listed = 0;

	for (size_t i = 0; i < count; i++) {
		if (jobs[i] == starting_job)
			continue;
		if (listed < EVENT_JOBS)
			logged->event.jobs[listed] = jobs[i];
		text_append(logged->jobs, sizeof(logged->jobs), "%s%" PRIu32, listed++ ? "," : "", jobs[i]);
	}
}

static void add_events(const struct check *check, const struct found_events *found, struct event_log *log)
{
	const struct history *before = &check->saved_history;
	const struct lifetime *lifetime = &check->history.lifetime;
	int64_t now = wall_clock_now(), last_check = last_check_at(before);

	for (const struct link_event *event = found->events; event < found->events + found->count; event++) {
		struct logged_event logged = { .event = *event, .loss_after = event->after, .is_new = true };
		bool was_read_last = event->after == before->lifetime.now && event->kind <= EVENT_ERRORS;
		int64_t since =
			lifetime->read_at.uptime - (lifetime->now - (was_read_last ? last_check : event->after));

		logged.event.before = now;
		logged.event.after = MAX(0, MIN(now, wall_clock_ago(clock_uptime() - since)));
		if (link_event_hurts(event))
			add_jobs(&logged, since, check->starting_job);
		event_log_add(log, &logged);
	}
	event_log_expire(log, now - NOTE_EVENT_LIFE / SECOND);
}

void node_events_log(struct check *check)
{
	struct found_events found;
	struct event_log log;
	struct error error;

	events_find(&check->saved_history, &check->history, &found);
	if (found.count == 0)
		return;
	int lock = event_file_begin(&log, &error);

	if (lock >= 0)
		add_events(check, &found, &log);
	if (lock < 0 || event_file_commit(lock, &log, &error) < 0)
		check->options.complain(error.text);
}

/* Checks in one moment of the history give their losses one date, and of those it is the latest that count. */
static void excuse_losses(struct port_memory *port, const char *name, struct event_log *log)
{
	for (struct loss *loss = port->losses; loss < port->losses + port->loss_count; loss++) {
		int64_t excused = 0;

		for_each_logged(logged, log)
			if (logged->loss_after == loss->after && strcmp(logged->event.port, name) == 0)
				excused += logged->excused;
		for (const struct loss *earlier = port->losses; earlier < loss; earlier++)
			excused -= earlier->after == loss->after ? earlier->excused : 0;
		loss->excused = MAX(loss->excused, MIN(excused, loss->count));
	}
}

void node_events_excuse(struct check *check)
{
	const struct history *history = &check->history;
	struct event_log log;
	bool is_loaded = false;
	char name[NAME_SIZE];

	for (struct adapter_memory *card = history->adapters; card < history->adapters + history->adapter_count;
	     card++) {
		for (unsigned i = 0; i < card->port_count; i++) {
			if (card->ports[i].loss_count == 0)
				continue;
			if (!is_loaded)
				event_file_load(&log);
			is_loaded = true;
			text_format(name, sizeof(name), "%s:%u", card->name, i + 1);
			excuse_losses(&card->ports[i], name, &log);
		}
	}
}

void node_events_forget(struct check *check)
{
	struct error error;

	if (event_file_remove(&error) < 0)
		check->options.complain(error.text);
}
