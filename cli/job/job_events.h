/* Was it the network? The link events on a job's nodes while it ran, and all that keeps us from knowing. */
#pragma once

#include "cli/common/paint.h"
#include "cli/slurm/job_runs.h"
#include "cli/view/cluster_view.h"

/* Why there may have been events that are not listed. */
enum gap {
	GAP_NO_JOB,
	GAP_EARLIER_RUNS,
	GAP_EARLIER_TASKS,
	GAP_NOT_ENABLED,
	GAP_TOO_OLD,
	GAP_NODE_FAILED,
	GAP_NO_NOTES,

	/* These name nodes. */
	GAP_NODE_GONE,
	GAP_UNPUBLISHED,
	GAP_NO_PLACE,
	GAP_UNREADABLE,
	GAP_INCOMPLETE,
	GAP_UNCHECKED,
	GAP_SILENT,
	GAP_NO_STAMP,
	GAP_LATER_STAMP,
	GAP_REBOOTED,
	GAP_COUNT,
};

enum job_answer {
	ANSWER_NONE,
	ANSWER_SOME,
	ANSWER_MAYBE, /* each event may as well have fallen outside the job, or a node was failing already */
	ANSWER_UNKNOWN,
};

struct job_event {
	const struct job_run *run;
	const struct noted_event *noted;
	bool sure; /* it fell within the run */
};

/* A failure or a drain of one of the job's nodes. */
struct job_episode {
	const struct job_run *run;
	const struct slurm_node *node;
	struct episode episode;
};

/* A line of ours in a job's AdminComment, from a node whose note may no longer have the event. */
struct job_told {
	const struct job_run *run;
	char text[EVENT_TEXT_SIZE];
};

struct job_events {
	/* The caller sets these. */
	const char *id; /* as it was typed */
	struct site site;
	struct job_runs runs;
	const struct cluster_view *view;
	struct error no_notes; /* why the view has no nodes, or empty */

	enum job_answer answer;
	struct job_event *events; /* oldest first */
	size_t event_count;
	struct job_episode *episodes;
	size_t episode_count;
	struct job_told *told;
	size_t told_count;
	struct hosts nodes;    /* all that it ran on */
	struct hosts findings; /* those that have had a finding since before its end */
	bool has_failing_node; /* among those, or by an episode */
	bool has_drained_node; /* a node was drained under the job */
	void *seen;	       /* a tree of the names of the nodes in `events`, and of the texts in `told` */
	bool gaps[GAP_COUNT];
	struct hosts gap_nodes[GAP_COUNT];
	struct hosts gone; /* owns the names of the nodes that the view lacks */
};

/* The view must outlive the result. Freeing the result frees its runs too. */
void job_events_find(struct job_events *job);
void job_events_free(struct job_events *job);

void job_events_print(const struct job_events *job, FILE *out);
void job_events_print_json(const struct job_events *job, FILE *out);
