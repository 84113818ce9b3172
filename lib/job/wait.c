#include "job/wait.h"

#include "job/move.h"
#include "slurm/cluster.h"
#include "slurm/exclusion.h"
#include "util/log.h"
#include "util/macros.h"
#include "util/worker.h"

#define FIRST_PAUSE 10
#define LONGEST_PAUSE (2 * SECOND)
#define TIME_TO_MOVE MINUTE

/* Each pause is twice the last, so a quick prolog costs the job little, and a slow one the controller. */
static int await_prologs(const struct hold *hold, struct job *job, struct error *error)
{
	int64_t start = clock_uptime(), answered = start;

	for (int64_t pause = FIRST_PAUSE;; pause = MIN(2 * pause, LONGEST_PAUSE)) {
		int64_t asked = clock_uptime();
		int result = jobs_load(job, hold->job, hold->node, error);
		int64_t now = clock_uptime();

		worker_extend(now - asked + pause);
		if (result == 0 && (job->is_over || !(job->has_prolog_running || job->facts.suspended)))
			return 0;
		if (result == 0)
			answered = now;
		if (now - start >= hold->limit || now - answered >= CONTROLLER_PATIENCE) {
			log_line(LOG_NOTICE, "stopped waiting for the other nodes' prologs after %s",
				 text_span(now - start).text);
			return result;
		}
		clock_sleep(pause);
	}
}

/*
 * The slurmd of 22.05 skips the prolog of a job that comes back within two seconds of another job's start or end.
 * So for a job that has just been moved, the nodes' notes speak where no prolog has.
 */
static int gather(const struct hold *hold, const struct job *job, struct job_reports *objections,
		  struct error *error)
{
	char moved[REASON_SIZE];

	comment_reports(job->notes, JOB_NOTE_OBJECTION, job->restarts, objections);
	comment_why_requeued(job->notes, job->restarts, moved);
	if (objections->count > 0 || !moved[0] || hold->mode == MODE_OFF)
		return 0;
	return exclusion_find_cut_off(job, objections, error);
}

int hold_script(struct hold *hold, struct error *error)
{
	struct job_reports objections;
	enum placement placement;
	struct cluster cluster;
	struct job job;

	cluster_connect();
	if (await_prologs(hold, &job, error) < 0)
		return -1;
	hold->stops_script = job.is_over;
	if (job.is_over)
		return 0;
	if (gather(hold, &job, &objections, error) < 0)
		return -1;
	if (objections.count == 0)
		return 0;

	/* To be cut short between the requeue and the answer would let the script start. */
	worker_extend(TIME_TO_MOVE);
	if (cluster_load(&cluster, error) < 0)
		return -1;
	job.facts.has_not_started = job.facts.on_first_node;
	job.facts.requeueable |= cluster.forces_requeue && !job.is_cron;
	if (move_job(&job, hold->mode, &objections, hold->node, &placement, error) < 0)
		return -1;
	hold->stops_script = placement != PLACE_RUN;
	if (placement == PLACE_REFUSE)
		text_format(hold->why, sizeof(hold->why), CANNOT_RUN, objections.notes[0].node,
			    objections.notes[0].text);
	return 0;
}
