#include "cli/pingpong/requeue.h"

#include <signal.h>
#include <stdlib.h>

#include "cli/doctor/setup.h"
#include "slurm/exclusion.h"
#include "slurm/job_notes.h"

#define TIME_TO_BE_KILLED MINUTE

/* A warning is not worth the wait for new nodes. */
#define REQUEUE_SEVERITY SEVERITY_UNKNOWN

static int check_movable(const struct job *job, struct error *error)
{
	if (!job->facts.batch)
		return error_set(error, "it is no batch job");
	if (!job->facts.requeueable)
		return error_set(error, "it may not be requeued; submit it with \"sbatch --requeue\"");
	if (job->facts.moves >= MOST_MOVES)
		return error_set(error, "it has been moved %d times", MOST_MOVES);
	return 0;
}

/* A user cannot write the AdminComment, so where the Comment takes no note, every restart counts. */
static int count_move(struct job *job, const struct job_finding *worst, struct error *error)
{
	char summary[SUMMARY_SIZE];

	findings_summarize(worst, summary);
	struct job_note note = comment_note(JOB_NOTE_MOVED, worst->node->name, job->restarts, summary);

	note.count = job->facts.moves + 1;
	if (job_notes_add(job->leader, &note, error) < 0)
		job->facts.moves = job->restarts;
	return check_movable(job, error);
}

/* The script must not go on to its next line, so this waits for Slurm to end it. */
static int move(const struct job *job, const struct exclusion *exclusion, struct error *error)
{
	sigset_t ending, old;

	sigemptyset(&ending);
	sigaddset(&ending, SIGTERM);
	sigprocmask(SIG_BLOCK, &ending, &old);
	int result = jobs_requeue(job, error) < 0 ? -1 : exclusion_apply(exclusion, error);

	sigprocmask(SIG_SETMASK, &old, NULL);
	if (result == 0)
		clock_sleep(TIME_TO_BE_KILLED);
	return result;
}

int requeue_job(uint32_t id, const struct findings *findings, void (*announce)(const char *text),
		struct error *error)
{
	const struct job_finding *worst = NULL;
	struct exclusion exclusion = { 0 };
	struct job job;
	char text[LABEL_SIZE + NODE_NAME_SIZE];
	int result = -1;

	for (size_t i = findings->count; i-- > 0;)
		if (findings->items[i].at_fault && findings->items[i].severity >= REQUEUE_SEVERITY)
			worst = &findings->items[i];
	if (!worst)
		return findings_worst(findings) == SEVERITY_FAIL ? error_set(error, "no one node is to blame") : 0;
	char *nodes = findings_nodes_at_fault(findings, REQUEUE_SEVERITY);

	if (!nodes)
		return error_set(error, "out of memory");
	if (setup_connect(error) == 0 && jobs_load(&job, id, "", error) == 0 && check_movable(&job, error) == 0 &&
	    exclusion_plan(&job, &(struct avoidance){ .nodes = nodes }, &exclusion, error) > 0 &&
	    count_move(&job, worst, error) == 0) {
		text_format(text, sizeof(text), "moving the job off %.200s (%u of %d)", nodes, job.facts.moves + 1,
			    MOST_MOVES);
		announce(text);
		result = move(&job, &exclusion, error);
	}
	exclusion_free(&exclusion);
	free(nodes);
	return result;
}
