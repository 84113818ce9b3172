/* Logs each new link event with the jobs that were on the node, and tells those that still run. */
#include "hooks/news.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "slurm/job_stay.h"
#include "slurm/jobs.h"
#include "store/event_file.h"
#include "store/job_state_file.h"
#include "util/file.h"
#include "util/log.h"
#include "util/wall_clock.h"

#define MOST_LINES 8 /* to one job at one check */
#define LINE_SIZE (sizeof("ib-check: : \n") + NODE_NAME_SIZE + EVENT_TEXT_SIZE)

/* When a switch fails under a wide job, its first few nodes speak for the rest. */
#define WIDE_JOB 16
#define ENOUGH_SAID (COMMENT_SIZE * 2 / 3)

#define NOTE_TRIES 4
#define NOTE_PAUSE 100

struct telling {
	const char *node;
	const struct failed_step *step;
	struct event_log log;			   /* a copy, from which each job is struck once it is done with */
	char there[LOGGED_EVENTS][LABEL_SIZE * 8]; /* for each event, the jobs that were on the node */
};

struct lines {
	const char *node;
	unsigned count;
	char text[MOST_LINES][EVENT_TEXT_SIZE];
};

static struct phrase id_of(uint32_t job)
{
	struct phrase id;

	text_format(id.text, sizeof(id.text), "%" PRIu32, job);
	return id;
}

static bool lists(const struct logged_event *logged, uint32_t job)
{
	return text_list_has(logged->jobs, id_of(job).text, strlen(id_of(job).text));
}

static void strike(struct event_log *log, uint32_t job)
{
	for (struct logged_event *logged = log->events; logged < log->events + log->count; logged++) {
		char old[JOB_LIST_SIZE], *rest = old;

		text_copy(old, sizeof(old), logged->jobs);
		logged->jobs[0] = '\0';
		for (const char *id; (id = strsep(&rest, ","));)
			if (text_id(id) != job && text_id(id))
				text_append(logged->jobs, sizeof(logged->jobs), "%s%s", logged->jobs[0] ? "," : "",
					    id);
	}
}

static void add_line(struct lines *lines, const struct link_event *event, enum overlap overlap)
{
	char when[LABEL_SIZE + 16];

	text_format(when, sizeof(when), "%s%s while this job ran",
		    wall_clock_between(event->after, event->before).text,
		    overlap == OVERLAP_SURE ? "" : ", perhaps");
	if (lines->count < MOST_LINES)
		link_event_describe(event, when, lines->text[lines->count++]);
}

/*
 * A cancelled job routinely exhausts retries, so the next is told of them only if it surely had them, or has
 * failed.
 */
static void collect(struct telling *telling, uint32_t job, const struct job_stay *stay, bool has_failed,
		    struct lines *lines)
{
	for (unsigned i = 0; i < telling->log.count; i++) {
		struct link_event event = telling->log.events[i].event;

		event.jobs[0] = job;
		enum overlap overlap = link_event_overlap(&event, job, stay->start, has_failed ? 0 : stay->end);

		if (!lists(&telling->log.events[i], job) || overlap == OVERLAP_NONE)
			continue;
		text_append(telling->there[i], sizeof(telling->there[i]), "%s%" PRIu32,
			    telling->there[i][0] ? "," : "", job);
		if (event.kind != EVENT_RETRIES || overlap == OVERLAP_SURE || has_failed)
			add_line(lines, &event, overlap);
	}
}

static bool wants_silence(uint32_t job)
{
	struct job_state state;
	struct mode mode = { 0 };
	struct error ignored;
	int fd = job_state_file_open(&ignored);

	job_state_file_load(fd, job, &state);
	file_close(fd);
	return mode_parse(state.mode, &mode, &ignored) == 0 && mode.kind == MODE_OFF;
}

static int notify(uint32_t job, const struct lines *lines, struct error *error)
{
	char text[MOST_LINES * LINE_SIZE] = "";

	for (unsigned i = 0; i < lines->count; i++)
		text_append(text, sizeof(text), "%sib-check: %s: %s", i ? "\n" : "", lines->node, lines->text[i]);
	return jobs_notify(job, text, error);
}

static void print(FILE *output, const struct lines *lines)
{
	for (unsigned i = 0; i < lines->count; i++)
		fprintf(output, "ib-check: %s: %s\n", lines->node, lines->text[i]);
}

static bool add_missing_notes(char comment[COMMENT_SIZE], const struct lines *lines)
{
	bool added = false;

	for (unsigned i = 0; i < lines->count && strlen(comment) <= ENOUGH_SAID; i++) {
		char note[COMMENT_SIZE] = "";

		comment_add(note, "", lines->node, 0, lines->text[i]);
		if (!strstr(comment, note))
			added |= comment_add(comment, "", lines->node, 0, lines->text[i]);
	}
	return added;
}

/*
 * A comment is replaced whole, so another node of the job that adds its note at the same moment can take ours out.
 */
static void add_notes(uint32_t job, struct job_stay stay, const struct lines *lines)
{
	struct error ignored; /* Slurm refuses a job that has ended, and then `ib-check job` is what is left */

	for (int tries = 0; tries < NOTE_TRIES && add_missing_notes(stay.admin_comment, lines); tries++) {
		if (job_stay_save_comment(job, &stay, &ignored) < 0 || stay.nodes == 1)
			return;
		clock_sleep(NOTE_PAUSE + clock_uptime() % NOTE_PAUSE);
		if (job_stay_load(job, lines->node, &stay, &ignored) <= 0)
			return;
	}
}

/* Returns whether the job is done with. One that the controller no longer reaches is left to its script's end. */
static bool deliver(const struct telling *telling, uint32_t job, const struct job_stay *stay,
		    const struct lines *lines)
{
	const struct failed_step *step = telling->step && telling->step->job == job ? telling->step : NULL;
	struct error ignored;

	if (lines->count == 0 || (stay->nodes > WIDE_JOB && strlen(stay->admin_comment) > ENOUGH_SAID))
		return true;
	bool is_told = wants_silence(job);

	if (!is_told && !stay->end && !(step && step->is_script))
		is_told = notify(stay->leader, lines, &ignored) == 0;
	if (!stay->end)
		add_notes(job, *stay, lines);
	if (!step)
		return true;

	/* srun stops listening once it hears of the last task's end. */
	if (is_told && !stay->is_batch)
		clock_sleep(SECOND / 2);
	if (!is_told && (step->is_script || !stay->is_batch))
		print(step->output, lines);
	return is_told || step->is_script || !stay->is_batch;
}

static int tell_job(struct telling *telling, uint32_t job, struct error *error)
{
	bool has_failed = telling->step && telling->step->job == job;
	struct lines lines = { .node = telling->node };
	struct job_stay stay = { 0 };
	int found = job_stay_load(job, telling->node, &stay, error);

	if (found > 0 || (found < 0 && has_failed))
		collect(telling, job, &stay, has_failed, &lines);
	if (found < 0 && has_failed)
		print(telling->step->output, &lines);
	if (found < 0 && !has_failed)
		return -1;
	if (found <= 0 || deliver(telling, job, &stay, &lines))
		strike(&telling->log, job);
	return found < 0 ? -1 : 0;
}

/* Each job once: the one whose step waits for this first. */
static int tell_each_job(struct telling *telling, struct error *error)
{
	uint32_t first = telling->step ? telling->step->job : 0;

	for (unsigned i = 0; i < telling->log.count; i++) {
		if (lists(&telling->log.events[i], first)) {
			if (tell_job(telling, first, error) < 0)
				return -1;
			break;
		}
	}
	for (unsigned i = 0; i < telling->log.count; i++) {
		char jobs[JOB_LIST_SIZE], *rest = jobs;

		text_copy(jobs, sizeof(jobs), telling->log.events[i].jobs);
		for (const char *id; (id = strsep(&rest, ","));)
			if (text_id(id) && text_id(id) != first && tell_job(telling, text_id(id), error) < 0)
				return -1;
	}
	return 0;
}

static void log_event(const struct logged_event *logged, const char *there, bool is_whole)
{
	const struct link_event *event = &logged->event;
	char text[EVENT_TEXT_SIZE], jobs[JOB_LIST_SIZE] = "";

	link_event_describe(event, wall_clock_between(event->after, event->before).text, text);
	if (there[0])
		text_format(jobs, sizeof(jobs), "; jobs on the node: %s", there);
	if (!is_whole && logged->jobs[0])
		text_append(jobs, sizeof(jobs), "; jobs that may have been on the node: %s", logged->jobs);
	if (!jobs[0] && link_event_hurts(event))
		text_copy(jobs, sizeof(jobs), "; no job was on the node");
	log_line(link_event_hurts(event) ? LOG_WARNING : LOG_NOTICE, "link event: %s%s", text, jobs);
}

/* What cannot be marked as done would be told again at every check, so the log is written only after the mark. */
static int conclude(const struct telling *telling, bool is_whole, struct error *error)
{
	struct event_log log;
	int lock = event_file_begin(&log, error);

	if (lock < 0)
		return -1;
	for (const struct logged_event *told = telling->log.events; told < telling->log.events + telling->log.count;
	     told++) {
		struct logged_event *logged = event_log_find(&log, told->serial);

		if (logged) {
			logged->is_new = false;
			text_copy(logged->jobs, sizeof(logged->jobs), told->jobs);
		}
	}
	if (event_file_commit(lock, &log, error) < 0)
		return -1;
	for (unsigned i = 0; i < telling->log.count; i++)
		if (telling->log.events[i].is_new)
			log_event(&telling->log.events[i], telling->there[i], is_whole);
	return 0;
}

int news_tell_jobs(const struct check *check, const struct failed_step *step, struct error *error)
{
	struct telling telling = { .node = check->node, .step = step };

	event_file_load(&telling.log);
	if (!event_log_is_pending(&telling.log))
		return 0;
	int result = tell_each_job(&telling, error);

	return conclude(&telling, result == 0, error) < 0 ? -1 : result;
}
