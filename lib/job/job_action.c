/* The prolog's dealings with the controller about its job. */
#include "job/prolog.h"

#include "job/move.h"
#include "job/refusal.h"
#include "slurm/cluster.h"
#include "slurm/job_notes.h"
#include "util/log.h"

static bool is_held_by_plugin(const struct starting_job *starting, const struct job *job,
			      const struct cluster *cluster)
{
	return starting->site.hold > 0 && cluster->holds_steps && job->facts.batch && job->facts.multi_node;
}

/*
 * Slurm takes a script that is launched late for lost, and the plugin holds one only so long. The script's launch
 * waits for the prolog of its first node, and under DeferBatch for all.
 */
int job_action_patience(const struct starting_job *starting, const char *node, const struct cluster *cluster,
			int64_t *patience, struct error *error)
{
	struct job job;

	if (jobs_load(&job, starting->state.job, node, error) < 0)
		return -1;
	if (!job.facts.batch)
		*patience = DAY;
	else if (job.facts.on_first_node || cluster->defers_batch || !is_held_by_plugin(starting, &job, cluster))
		*patience = cluster->script_timeout;
	else
		*patience = starting->site.hold;
	return 0;
}

int job_action_recall_move(struct starting_job *starting, struct error *error)
{
	struct job job;

	cluster_connect();
	if (jobs_load(&job, starting->state.job, "", error) < 0)
		return -1;
	comment_why_requeued(job.notes, job.restarts, starting->state.moved);
	return 0;
}

/*
 * To ask whether a script has started would leave it free to start a moment later. So only a promise counts: this
 * is the script's own node, or the controller is waiting for this prolog. For a heterogeneous job it waits for the
 * first component's prologs alone.
 */
static bool cannot_have_started(const struct job *job, const struct cluster *cluster)
{
	if (job->facts.on_first_node)
		return true;
	return job->is_in_prolog &&
	       (job->facts.batch ? cluster->defers_batch && job->id == job->leader : cluster->holds_steps);
}

static bool report(const struct job *job, const struct job_note *objection)
{
	struct error error;

	if (job_notes_add(job->leader, objection, &error) < 0) {
		log_line(LOG_NOTICE, "could not tell the job's first node: %s", error.text);
		return false;
	}
	log_line(LOG_NOTICE, "told the job's first node: %s", objection->text);
	return true;
}

/* The record may be a later check's, of a node that has mended since this prolog drained it. */
static struct job_note objection_of(const struct node_facts *node, const struct job *job)
{
	char summary[SUMMARY_SIZE];

	text_copy(summary, sizeof(summary), record_complaint(node->record));
	reason_summarize_verdict(summary, node->verdict);
	return comment_note(JOB_NOTE_OBJECTION, node->record->node, job->restarts, summary);
}

int job_action_take(struct starting_job *starting, const struct node_facts *node, struct error *error)
{
	const struct record *record = node->record;
	struct job_reports own = { .count = 1 };
	enum placement placement;
	struct cluster cluster;
	struct job job;

	if (cluster_load(&cluster, error) < 0 || jobs_load(&job, starting->state.job, record->node, error) < 0)
		return -1;
	own.notes[0] = objection_of(node, &job);
	own.notes[0].objection =
		placement_objection(starting->mode.kind, job.facts.batch && job.facts.multi_node, node);
	starting->state.was_objected_to = own.notes[0].objection != OBJECTION_NONE;
	if (starting->state.was_objected_to && job.facts.running && is_held_by_plugin(starting, &job, &cluster) &&
	    report(&job, &own.notes[0]))
		return 0;

	job.facts.has_not_started = cannot_have_started(&job, &cluster);
	job.facts.requeueable |= cluster.forces_requeue && !job.is_cron;
	if (move_job(&job, starting->mode.kind, &own, record->node, &placement, error) < 0)
		return -1;

	/* slurmd launches the script as soon as the prolog ends, which can be before it hears of a requeue. */
	if (placement != PLACE_RUN)
		starting->state.refused_run = refusal_run_of(&job);
	return 0;
}
