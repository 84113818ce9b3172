#include "hooks/prolog.h"

#include "hooks/job_output.h"
#include "hooks/refusal.h"
#include "slurm/cluster.h"
#include "slurm/job_notes.h"
#include "util/log.h"

#define LOST_LAUNCH "slurmctld restarted during the prolog, and lost the script's launch"

int job_action_is_batch(const struct starting_job *starting, struct error *error)
{
	struct job job = { .id = starting->state.job };

	return jobs_load(&job, "", false, error) < 0 ? -1 : job.facts.batch;
}

int job_action_recall_move(struct starting_job *starting, struct error *error)
{
	cluster_connect();
	return job_notes_last_move(starting->state.job, starting->state.moved, error);
}

/* No action depends on its note. */
static void annotate(const struct job *job, const struct job_note *note)
{
	struct error error;

	for (enum job_comment which = JOB_COMMENT; which <= JOB_ADMIN_COMMENT; which++)
		if (job_notes_add(job->leader, which, note, &error) < 0)
			log_line(LOG_NOTICE, "left no note on the job: %s", error.text);
}

static bool is_move(enum placement placement)
{
	return placement == PLACE_MOVE || placement == PLACE_MOVE_AND_EXCLUDE;
}

/* A move that went uncounted could be repeated for ever. So where its note is not kept, every restart counts. */
static enum placement decide_and_count(enum mode_kind mode, const struct node_facts *node, struct job *job)
{
	enum placement placement = placement_decide(mode, node, &job->facts);
	unsigned move = node->drain == DRAIN_IN_FORCE ? 0 : job->facts.moves + 1;

	if (!is_move(placement))
		return placement;
	annotate(job,
		 &(struct job_note){ COMMENT_MOVED, node->record->node, move, record_complaint(node->record) });
	if (move && !job_notes_count(job->leader, move))
		job->facts.moves = job->restarts;
	return placement_decide(mode, node, &job->facts);
}

static int end(const struct job *job, const struct record *record, struct error *error)
{
	char text[REASON_SIZE + NODE_NAME_SIZE];

	text_format(text, sizeof(text), "ib-check: %s: the job cannot run on this node: %s", record->node,
		    record_complaint(record));
	annotate(job, &(struct job_note){ "ended on", record->node, 0, record_complaint(record) });
	job_output_append(&job->output, text);
	return jobs_end(job, text, error);
}

static int carry_out(enum placement placement, const struct job *job, const struct record *record,
		     struct error *error)
{
	switch (placement) {
	case PLACE_RELAUNCH:
		annotate(job, &(struct job_note){ COMMENT_MOVED, record->node, 0, LOST_LAUNCH });
		return jobs_requeue(job, error);
	case PLACE_MOVE:
	case PLACE_MOVE_AND_EXCLUDE:
		return jobs_requeue(job, error);
	case PLACE_END:
		return end(job, record, error);
	case PLACE_REFUSE:
		annotate(job, &(struct job_note){ "refused on", record->node, 0, record_complaint(record) });
		return 0;
	default:
		return 0;
	}
}

int job_action_take(struct starting_job *starting, const struct node_facts *node, struct error *error)
{
	static const char *const actions[] = {
		[PLACE_RUN] = "left the job as it is",
		[PLACE_MOVE] = "requeued the job",
		[PLACE_MOVE_AND_EXCLUDE] = "requeued the job to run on other nodes",
		[PLACE_EXCLUDE] = "excluded the node from the requeued job",
		[PLACE_RELAUNCH] = "requeued the job",
		[PLACE_END] = "ended the job",
		[PLACE_REFUSE] = "will refuse the job's steps",
	};
	const struct record *record = node->record;
	struct job job = { .id = starting->state.job, .size.nodes = starting->nodes };
	bool in_question = placement_in_question(starting->mode.kind, node);
	bool may_exclude = in_question && node->drain != DRAIN_IN_FORCE && node->fault != FAULT_MAY_PASS;

	if (jobs_load(&job, record->node, may_exclude, error) < 0)
		return -1;
	enum placement placement = decide_and_count(starting->mode.kind, node, &job);

	if (carry_out(placement, &job, record, error) < 0)
		return -1;

	/*
	 * slurmd launches the script as soon as the prolog ends, which can be before word of a requeue reaches it.
	 */
	if (in_question && (placement != PLACE_RUN || job.facts.requeued))
		starting->state.refused_run = refusal_run_of(&job);
	if ((placement == PLACE_MOVE_AND_EXCLUDE || placement == PLACE_EXCLUDE) &&
	    jobs_exclude(&job, record->node, error) < 0)
		log_line(LOG_NOTICE, "requeued the job, but could not exclude the node: %s", error->text);
	else if (placement == PLACE_RELAUNCH)
		log_line(LOG_NOTICE, "%s: %s", actions[placement], LOST_LAUNCH);
	else if (in_question)
		log_line(LOG_NOTICE, "%s: %s", actions[placement], record_complaint(record));
	return 0;
}
