/* Dates new link events. It is apart from the history's other stages, which must not read the time of day. */
#include "check/check.h"

#include <inttypes.h>

#include "state/node_jobs.h"
#include "state/record_file.h"
#include "util/wall_clock.h"

#define MOST_JOBS (JOB_LIST_SIZE / sizeof("67108863"))

/* When the last check ran. The history's clock moves in ticks, but that check's record has the exact time. */
static int64_t last_check_at(const struct lifetime *before)
{
	struct record record = { 0 };
	bool is_known = record_file_load(&record, IGNORED) == 0 && record.severity != SEVERITY_UNKNOWN;
	int64_t later = is_known ? clock_between(&before->read_at, &record.taken) : 0;

	record_clear(&record);
	return before->now + (later > 0 && later < HISTORY_TICK ? later : 0);
}

static void add_jobs(struct logged_event *logged, int64_t since, uint32_t starting_job)
{
	uint32_t jobs[MOST_JOBS];
	size_t count = node_jobs_since(since, jobs, MOST_JOBS), listed = 0;

	for (size_t i = 0; i < count; i++) {
		if (jobs[i] == starting_job)
			continue;
		if (logged->is_new && listed < EVENT_JOBS)
			logged->event.jobs[listed++] = jobs[i];
		text_append(logged->jobs, sizeof(logged->jobs), "%s%" PRIu32, logged->jobs[0] ? "," : "", jobs[i]);
	}
}

static bool is_read_by_every_check(enum event_kind kind)
{
	return kind == EVENT_LOSS || kind == EVENT_ERRORS || kind == EVENT_SLOWER || kind == EVENT_ADDRESS;
}

static void date(const struct check *check, struct logged_event *logged, const struct lifetime *before)
{
	const struct lifetime *lifetime = &check->history.lifetime;
	bool was_read_last = logged->since == before->now && is_read_by_every_check(logged->event.kind) &&
			     check->options.saves_record;
	int64_t since = lifetime->read_at.uptime -
			(lifetime->now - (was_read_last ? last_check_at(before) : logged->since));

	logged->event.before = wall_clock_now();

	/* A burst of errors that goes on keeps its start, but may have reached more jobs. */
	if (logged->event.after) {
		logged->event.after = MIN(logged->event.after, logged->event.before);
		if (check->options.saves_record && !logged->jobs[0])
			add_jobs(logged, lifetime->read_at.uptime - (lifetime->now - before->now),
				 check->starting_job);
		return;
	}
	logged->event.after = MAX(0, MIN(logged->event.before, wall_clock_ago(clock_uptime() - since)));
	if (logged->is_new && link_event_hurts(&logged->event) && check->options.saves_record)
		add_jobs(logged, since, check->starting_job);
}

void node_events_date(struct check *check, const struct lifetime *before)
{
	struct history *history = &check->history;

	for_each_logged(logged, &history->log)
		if (!logged->event.before)
			date(check, logged, before);
	event_log_expire(&history->log, wall_clock_now(), history->lifetime.now);
}
