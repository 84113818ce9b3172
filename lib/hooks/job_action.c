#include "hooks/prolog.h"

#include "slurm/jobs.h"
#include "util/log.h"

static int annotate(struct job *job, const char *what, const struct record *record, unsigned move,
		    struct error *error)
{
	if (!comment_add(job->comment, what, record->node, move, record_complaint(record)))
		return 0;
	return jobs_update(job->leader, job->comment, NULL, error);
}

/* The note comes first: it counts the moves, and a move that went uncounted could be repeated for ever. */
static int move(struct job *job, const struct record *record, bool exclude, struct error *error)
{
	if (annotate(job, "moved off", record, job->facts.moves + exclude, error) < 0 ||
	    jobs_requeue(job, error) < 0)
		return -1;
	return exclude ? jobs_exclude(job, record->node, error) : 0;
}

static int end(struct job *job, const struct record *record, struct error *error)
{
	char text[REASON_SIZE + NODE_NAME_SIZE];

	text_format(text, sizeof(text), "ib-check: %s: the job cannot run on this node: %s", record->node,
		    record_complaint(record));
	if (annotate(job, "ended on", record, 0, error) < 0)
		log_failure(error->text);
	return jobs_end(job, text, error);
}

static int carry_out(enum placement placement, struct job *job, const struct record *record, struct error *error)
{
	switch (placement) {
	case PLACE_MOVE:
	case PLACE_MOVE_AND_EXCLUDE:
		return move(job, record, placement == PLACE_MOVE_AND_EXCLUDE, error);
	case PLACE_EXCLUDE:
		return jobs_exclude(job, record->node, error);
	case PLACE_END:
		return end(job, record, error);
	case PLACE_REFUSE:
		return annotate(job, "refused on", record, 0, error);
	default:
		return 0;
	}
}

int job_action_take(struct starting_job *starting, const struct record *record, enum drain_result drain,
		    struct error *error)
{
	static const char *const actions[] = {
		[PLACE_RUN] = "left the job as it is",
		[PLACE_MOVE] = "requeued the job",
		[PLACE_MOVE_AND_EXCLUDE] = "requeued the job to run on other nodes",
		[PLACE_EXCLUDE] = "excluded the node from the requeued job",
		[PLACE_END] = "ended the job",
		[PLACE_REFUSE] = "will refuse the job's steps",
	};
	struct job job = { .id = starting->state.job, .size.nodes = starting->nodes };

	if (jobs_load(&job, record->node, drain != DRAIN_IN_FORCE, error) < 0)
		return -1;
	enum placement placement = placement_decide(starting->mode.kind, record, drain, &job.facts);

	if (carry_out(placement, &job, record, error) < 0)
		return -1;

	/* slurmd launches the script as soon as the prolog ends, which can be before word of a requeue reaches it.
	 */
	starting->state.refused = placement != PLACE_RUN;
	log_line(LOG_NOTICE, "%s: %s", actions[placement], record_complaint(record));
	return 0;
}
