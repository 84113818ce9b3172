#include "start/restart.h"

#include "slurm/cluster.h"
#include "slurm/jobs/check_step.h"
#include "slurm/jobs/exclusion.h"
#include "slurm/jobs/job_notes.h"
#include "store/job_state_file.h"
#include "util/log.h"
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

void restart_report_failure(uint32_t id, const struct record *record)
{
	struct job_state state = job_state_file_read(id);
	struct error error;
	struct job job;

	if (!state.may_restart || state.began_on_fault || record->severity != SEVERITY_FAIL)
		return;
	cluster_connect();
	int result = jobs_load(&job, id, record->node, &error);

	if (result == 0 && !job.is_over) {
		struct job_note note = comment_note(JOB_NOTE_FAILURE, record->node, job.restarts, record->summary);

		result = job_notes_add(job.leader, &note, &error);
	}
	if (result < 0)
		log_line(LOG_NOTICE, "could not tell the job's first node: %s", error.text);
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
	worker_extend(STEP_PATIENCE + TIME_TO_RESTART);
	cluster_connect();
	if (jobs_load(&job, id, node, error) < 0)
		return -1;
	if (!job.facts.running)
		return 0;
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
