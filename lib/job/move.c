#include "job/move.h"

#include <string.h>

#include "slurm/exclusion.h"
#include "slurm/job_notes.h"
#include "slurm/nodes.h"
#include "util/log.h"

/* Returns whether the job can do without the nodes whose faults last, or -1. An error says why not. */
static int plan(const struct job *job, enum mode_kind mode, const struct job_reports *objections,
		struct exclusion *exclusion, struct error *error)
{
	char nodes[MOST_REPORTS * NODE_NAME_SIZE] = "";
	struct avoidance avoidance = {
		.nodes = nodes,
		.also = mode == MODE_STRICT ? AVOID_DOUBTFUL : AVOID_CUT_OFF,
		.can_wait = mode == MODE_STRICT,

		/* Of many nodes only some report, and an older table would not show the rest. */
		.max_age = objections->count > 1 ? 0 : NODES_SHARED_AGE,
	};

	for (const struct job_note *each = objections->notes; each < objections->notes + objections->count; each++)
		if (placement_excludes(each->objection))
			text_append(nodes, sizeof(nodes), "%s,", each->node);
	error->text[0] = '\0';
	if (!nodes[0] || !job->facts.batch || !job->facts.running || !job->facts.has_not_started)
		return 0;
	return exclusion_plan(job, &avoidance, exclusion, error);
}

/* No action depends on its note. */
static bool annotate(const struct job *job, enum job_note_kind kind, const struct job_note *objection, bool counts)
{
	struct job_note note = comment_note(kind, objection->node, job->restarts, objection->text);
	struct error error;

	note.count = counts ? job->facts.moves + 1 : 0;
	if (job_notes_add(job->leader, &note, &error) == 0)
		return true;
	log_line(LOG_NOTICE, "left no note on the job: %s", error.text);
	return false;
}

static int requeue(const struct job *job, const struct job_note *worst, struct exclusion *exclusion,
		   struct error *error)
{
	if (jobs_requeue(job, error) < 0)
		return -1;
	if (exclusion_apply(exclusion, error) < 0) {
		log_line(LOG_NOTICE, "excluded no node: %s", error->text);
		exclusion_free(exclusion);
		annotate(job, JOB_NOTE_MOVED, worst, worst->objection == OBJECTION_LASTING_FAULT);
	}
	return 0;
}

static int carry_out(const struct job *job, enum placement placement, const struct job_note *worst, bool is_own,
		     struct exclusion *exclusion, struct error *error)
{
	char text[sizeof(CANNOT_RUN) + NODE_NAME_SIZE + REASON_SIZE];

	if (placement == PLACE_MOVE)
		return requeue(job, worst, exclusion, error);
	if (placement != PLACE_RUN)
		annotate(job, placement == PLACE_REFUSE && is_own ? JOB_NOTE_REFUSED : JOB_NOTE_ENDED, worst,
			 false);
	text_format(text, sizeof(text), CANNOT_RUN, worst->node, worst->text);
	return placement == PLACE_END ? jobs_end(job, text, error) : 0;
}

static void log_action(enum placement placement, bool has_excluded, const struct job_note *worst, bool is_own)
{
	static const char *const actions[] = {
		[PLACE_RUN] = "left the job as it is",
		[PLACE_MOVE] = "requeued the job",
		[PLACE_END] = "ended the job",
		[PLACE_REFUSE] = "will refuse the job's steps",
	};

	log_line(LOG_NOTICE, "%s%s%s%s: %s", actions[placement],
		 placement == PLACE_MOVE && has_excluded ? " to run on other nodes" : "",
		 is_own ? "" : ", because of ", is_own ? "" : worst->node, worst->text);
}

int move_job(struct job *job, enum mode_kind mode, const struct job_reports *objections, const char *node,
	     enum placement *placement, struct error *error)
{
	const struct job_note *worst = &objections->notes[0];
	bool is_own = strcmp(worst->node, node) == 0;
	struct exclusion exclusion = { 0 };
	int can_avoid = plan(job, mode, objections, &exclusion, error);

	if (can_avoid <= 0 && error->text[0])
		log_line(LOG_NOTICE, "will exclude no node: %s", error->text);
	job->facts.can_avoid = can_avoid > 0;
	*placement = placement_decide(mode, worst->objection, &job->facts);

	/* A move that went uncounted could be repeated for ever. So where no note is kept, every restart counts. */
	if (*placement == PLACE_MOVE && !annotate(job, JOB_NOTE_MOVED, worst, placement_counts(worst->objection))) {
		job->facts.moves = job->restarts;
		*placement = placement_decide(mode, worst->objection, &job->facts);
	}
	int result = carry_out(job, *placement, worst, is_own, &exclusion, error);

	if (result == 0)
		log_action(*placement, exclusion.count > 0, worst, is_own);
	exclusion_free(&exclusion);
	return result;
}
