#include "job/restart.h"

#include "slurm/check_step.h"
#include "slurm/cluster.h"
#include "slurm/exclusion.h"
#include "slurm/job_notes.h"
#include "state/history_file.h"
#include "state/job_file.h"
#include "state/record_file.h"
#include "util/log.h"
#include "util/paths.h"
#include "util/wall_clock.h"
#include "util/worker.h"

#define STEP_PATIENCE (30 * SECOND) /* for a sick node's check, and well within UnkillableStepTimeout */
#define TIME_TO_RESTART MINUTE

bool restart_awaits_check(uint32_t job)
{
	if (!job_state_file_read(job).may_restart)
		return false;
	worker_extend(STEP_PATIENCE - STEP_TIME_LIMIT);
	return true;
}

/* Its `before` is 0 if the node has had none. */
static struct link_event last_loss(void)
{
	struct link_event loss = { 0 };
	struct history history = { 0 };
	struct error ignored; /* the check has complained */

	history_file_load(STATE_FOLDER, &history, &ignored);
	for_each_logged(logged, &history.log)
		if (logged->event.kind == EVENT_LOSS)
			loss = logged->event;
	history_clear(&history);
	return loss;
}

/* Gives the reason why the node fails, or nothing. */
static void find_failure(char text[EVENT_TEXT_SIZE])
{
	struct record record = { 0 };
	struct error ignored;

	if (record_file_load(&record, &ignored) == 0 && record.severity == SEVERITY_FAIL)
		text_copy(text, EVENT_TEXT_SIZE, record.summary);
	record_clear(&record);
}

void restart_report_failure(uint32_t id, const char *node)
{
	struct job_state state = job_state_file_read(id);
	char text[EVENT_TEXT_SIZE] = "";
	struct error error;
	struct job job;

	if (!state.may_restart)
		return;
	struct link_event loss = last_loss();

	if (!state.began_on_fault)
		find_failure(text);
	if (!text[0] && !loss.before)
		return;
	cluster_connect();
	int result = jobs_load(&job, id, node, &error);

	/* A check tells only the jobs that it knows to be on the node, which one with no step there need not be. */
	if (result == 0 && !text[0] && link_event_overlap(&loss, id, job.start, 0) == OVERLAP_SURE)
		link_event_describe(&loss, wall_clock_between(loss.after, loss.before).text, text);
	struct job_note note = comment_note(JOB_NOTE_FAILURE, node, job.restarts, text);

	if (result == 0 && text[0] && !job.is_over && !comment_has(job.notes, &note))
		result = job_notes_add(job.leader, &note, &error);
	if (result < 0)
		log_line(LOG_NOTICE, "could not tell the job's first node: %s", error.text);
}

static int await_controller(struct job *job, uint32_t id, const char *node, struct error *error)
{
	for (int64_t deadline = clock_uptime() + CONTROLLER_PATIENCE; jobs_load(job, id, node, error) < 0;) {
		if (job->is_forgotten || clock_uptime() >= deadline)
			return -1;
		log_line(LOG_NOTICE, "waits for the controller: %s", error->text);
		clock_sleep(SECOND);
	}
	return 0;
}

static int requeue(const struct job *job, const struct job_reports *failures, struct error *error)
{
	char nodes[MOST_REPORTS * NODE_NAME_SIZE] = "";
	struct avoidance avoidance = { .nodes = nodes, .also = AVOID_CUT_OFF };
	struct exclusion exclusion;

	for (unsigned i = 0; i < failures->count; i++)
		text_append(nodes, sizeof(nodes), "%s,", failures->notes[i].node);
	int can_avoid = exclusion_plan(job, &avoidance, &exclusion, error);
	struct error why = *error;
	int result = jobs_requeue(job, error);

	if (result == 0 && (can_avoid <= 0 || exclusion_apply(&exclusion, &why) < 0))
		log_line(LOG_NOTICE, "excluded no node: %s", why.text);
	exclusion_free(&exclusion);
	return result;
}

/* Returns why the job is left to fail, or NULL. */
static const char *count_restart(const struct job *job, struct job_note *note)
{
	struct error ignored;

	note->count = comment_count(job->notes, JOB_NOTE_RESTARTED, job->restarts) + 1;
	if (!job->facts.requeueable)
		return "it may not be requeued; submit it with \"sbatch --requeue\"";

	/* Where no note is kept, every restart counts. */
	if (note->count <= MOST_MOVES && job_notes_add(job->leader, note, &ignored) < 0)
		note->count = job->restarts + 1;
	return note->count > MOST_MOVES ? "it has used up its restarts" : NULL;
}

int restart_job(uint32_t id, const char *node, char line[RESTART_LINE_SIZE], struct error *error)
{
	struct job_reports failures;
	struct job job;

	line[0] = '\0';
	worker_extend(CONTROLLER_PATIENCE);
	cluster_connect();
	if (await_controller(&job, id, node, error) < 0)
		return -1;
	if (!job.facts.running)
		return 0;
	worker_extend(STEP_PATIENCE + TIME_TO_RESTART);
	restart_report_failure(id, node);
	if (job.facts.multi_node && check_step_run(&job, clock_uptime() + STEP_PATIENCE, error) < 0)
		log_line(LOG_NOTICE, "may not have checked all the job's nodes, as %s", error->text);
	if (jobs_load(&job, id, node, error) < 0)
		return -1;
	comment_reports(job.notes, JOB_NOTE_FAILURE, job.restarts, &failures);
	if (!job.facts.running || failures.count == 0)
		return 0;
	struct job_note note = failures.notes[0];

	note.kind = JOB_NOTE_RESTARTED;
	const char *obstacle = count_restart(&job, &note);

	if (obstacle) {
		text_format(line, RESTART_LINE_SIZE,
			    "ib-check: %s: the job is not restarted after the fault on %s, as %s", node, note.node,
			    obstacle);
		return 0;
	}
	if (requeue(&job, &failures, error) < 0)
		return -1;
	log_line(LOG_NOTICE, "restarted the job, because of %s: %s", note.node, note.text);
	text_format(line, RESTART_LINE_SIZE, "ib-check: %s: restarting the job (%u of %d) after the fault on %s",
		    node, note.count, MOST_MOVES, note.node);
	return 0;
}
