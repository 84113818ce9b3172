#include "check/check.h"

#include <inttypes.h>

#include "slurm/cluster.h"
#include "slurm/jobs.h"
#include "state/job_file.h"
#include "util/log.h"
#include "util/wall_clock.h"

#define MOST_LINES 8 /* to one job at one check */
#define LINE_FORM "ib-check: %s: %s"
#define LINE_SIZE (sizeof(LINE_FORM) + NODE_NAME_SIZE + REASON_SIZE)

/* When a switch fails under a job of more nodes than this, only the first few to notice tell it. */
#define WIDE_JOB 16

struct telling {
	const char *node;
	const struct failed_step *step;
	bool controller_answers;
	struct event_log *log;	       /* a job is taken off its events' lists once it has been told */
	char (*there)[LABEL_SIZE * 8]; /* for each event, the jobs that were on the node */
};

struct lines {
	unsigned count;
	struct remark remarks[MOST_LINES];
	char text[MOST_LINES * LINE_SIZE]; /* the same, as the job's user reads them */
	bool has_burst;
};

static bool lists(const struct logged_event *logged, uint32_t job)
{
	struct phrase id = text_phrase("%" PRIu32, job);

	return text_list_has(logged->jobs, id.text, strlen(id.text));
}

static void strike(struct logged_event *logged, uint32_t job)
{
	char old[JOB_LIST_SIZE], *rest = old;

	text_copy(old, sizeof(old), logged->jobs);
	logged->jobs[0] = '\0';
	for (const char *id; (id = strsep(&rest, ","));)
		if (text_id(id) != job && text_id(id))
			text_append(logged->jobs, sizeof(logged->jobs), "%s%s", logged->jobs[0] ? "," : "", id);
}

/* A burst that goes on lists its jobs anew at each check, for the sake of those that have started since. */
static bool has_something_for(struct event_log *log, const struct job_state *state)
{
	bool has = false;

	for_each_logged(logged, log) {
		if (link_event_is_burst(&logged->event) && !logged->is_new && state->told & 1U << TOPIC_BURST)
			strike(logged, state->job);
		has |= lists(logged, state->job);
	}
	return has;
}

static void add_line(struct lines *lines, const struct telling *telling, const struct job *job,
		     const struct link_event *event, enum overlap overlap)
{
	char when[LABEL_SIZE + 16], text[EVENT_TEXT_SIZE];

	text_format(when, sizeof(when), "%s%s while this job ran",
		    wall_clock_between(event->after, event->before).text,
		    overlap == OVERLAP_SURE ? "" : ", perhaps");
	link_event_describe(event, when, text);
	lines->has_burst |= link_event_is_burst(event);
	if (lines->count == MOST_LINES)
		return;
	struct remark *remark = &lines->remarks[lines->count++];

	*remark = remark_make(REMARK_EVENT, telling->node, job->restarts, text);
	text_append(lines->text, sizeof(lines->text), "%s" LINE_FORM, lines->text[0] ? "\n" : "", remark->node,
		    remark->text);
}

/* Cancelling a job causes retries, so the next is told of them only if they surely came under it, or it fails. */
static void collect(struct telling *telling, const struct job *job, bool has_failed, struct lines *lines)
{
	for_each_logged(logged, telling->log) {
		struct link_event event = logged->event;
		char *there = telling->there[logged - telling->log->events];

		event.jobs[0] = job->id;
		enum overlap overlap = link_event_overlap(&event, job->id, job->start, has_failed ? 0 : job->end);

		if (!lists(logged, job->id) || overlap == OVERLAP_NONE)
			continue;
		text_append(there, sizeof(*telling->there), "%s%" PRIu32, there[0] ? "," : "", job->id);
		if (!link_event_may_be_routine(&event) || overlap == OVERLAP_SURE || has_failed)
			add_line(lines, telling, job, &event, overlap);
	}
}

static void mark_burst_told(uint32_t job)
{
	struct job_file file;

	job_file_open(&file, job, IGNORED); /* if this fails, it is told again */
	job_file_claim(&file, 1U << TOPIC_BURST);
	job_file_close(&file);
}

/* Returns false if a batch job could not be told now. It is then told when its script ends. */
static bool deliver(const struct job *job, const struct job_state *state, const struct failed_step *step,
		    const struct lines *lines)
{
	struct mode mode = { 0 };
	struct error error;

	if (lines->count == 0 || (job->nodes > WIDE_JOB && strlen(job->admin_comment) > ROOM_FOR_EVENTS))
		return true;
	bool is_told = mode_parse(state->mode, &mode, &error) == 0 && mode.kind == MODE_OFF;

	if (!is_told && !job->is_over && !(step && step->is_script))
		is_told = jobs_notify(job->leader, lines->text, &error) == 0;

	/* Slurm refuses to change a job that has ended, and then `ib-check job` is what is left. */
	if (!job->is_over)
		job_remarks_add_events(job, lines->remarks, lines->count);
	if (!step)
		return true;

	/* srun stops listening once it hears of the last task's end. */
	if (is_told && !job->is_batch)
		clock_sleep(SECOND / 2);
	if (!is_told && (step->is_script || !job->is_batch))
		fprintf(step->output, "%s\n", lines->text);
	return is_told || step->is_script || !job->is_batch;
}

static int tell_job(struct telling *telling, uint32_t id, struct error *error)
{
	const struct failed_step *step = telling->step && telling->step->job == id ? telling->step : NULL;
	struct job_state state = job_file_read(id);
	struct lines lines = { 0 };
	struct job job = { .id = id };

	if (!has_something_for(telling->log, &state))
		return 0;
	bool is_answered =
		telling->controller_answers && (jobs_load(&job, id, telling->node, error) == 0 || job.is_forgotten);

	if (!is_answered && !step)
		return -1;
	if (!is_answered || job.is_here)
		collect(telling, &job, step, &lines);
	if (is_answered && !deliver(&job, &state, step, &lines))
		return 0;
	if (!is_answered && lines.count > 0)
		fprintf(step->output, "%s\n", lines.text);
	if (lines.has_burst)
		mark_burst_told(id);
	for_each_logged(logged, telling->log)
		strike(logged, id);
	return is_answered ? 0 : -1;
}

/* The job of the failed step comes first, since that step waits for us. */
static int tell_each_job(struct telling *telling, struct error *error)
{
	uint32_t first = telling->step ? telling->step->job : 0;

	if (first && tell_job(telling, first, error) < 0)
		return -1;
	for_each_logged(logged, telling->log) {
		char jobs[JOB_LIST_SIZE], *rest = jobs;

		text_copy(jobs, sizeof(jobs), logged->jobs);
		for (const char *id; (id = strsep(&rest, ","));)
			if (text_id(id) && text_id(id) != first && tell_job(telling, text_id(id), error) < 0)
				return -1;
	}
	return 0;
}

static void append_jobs(char text[JOB_LIST_SIZE], const char *where, const char *jobs)
{
	if (jobs[0])
		text_append(text, JOB_LIST_SIZE, "; %s: job%s %s", where, strchr(jobs, ',') ? "s" : "", jobs);
}

static void log_event(const struct logged_event *logged, const char *there, bool is_whole)
{
	const struct link_event *event = &logged->event;
	char text[EVENT_TEXT_SIZE], jobs[JOB_LIST_SIZE] = "";

	link_event_describe(event, wall_clock_between(event->after, event->before).text, text);
	if (event->cause != CAUSE_OWN)
		text_append(text, sizeof(text), ", %s",
			    event->cause == CAUSE_FABRIC ? "as did other hosts" : "under maintenance");
	append_jobs(jobs, "on the node", there);
	append_jobs(jobs, "perhaps on the node", is_whole ? "" : logged->jobs);
	if (!jobs[0] && link_event_hurts(event))
		text_copy(jobs, sizeof(jobs), "; no job was on the node");
	log_line(link_event_hurts(event) ? LOG_WARNING : LOG_NOTICE, "link event: %s%s", text, jobs);
}

void tell_jobs(struct check *check, const struct failed_step *step, bool controller_answers)
{
	struct event_log *log = &check->history.log;
	struct telling telling = { check->node, step, controller_answers, log,
				   calloc(log->count, sizeof(*telling.there)) };
	struct error error;

	if (!telling.there)
		return;
	cluster_connect();
	bool is_whole = tell_each_job(&telling, &error) == 0;

	for_each_logged(logged, log) {
		if (logged->is_new)
			log_event(logged, telling.there[logged - log->events], is_whole);
		logged->is_new = false;
	}
	if (!is_whole && controller_answers)
		log_line(LOG_NOTICE, "will tell the jobs later: %s", error.text);
	free(telling.there);
}
