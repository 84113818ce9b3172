/* Was it the network? The link events on a job's nodes while it ran, and all that keeps us from knowing. */
#pragma once

#include "cli/slurm/job_runs.h"
#include "cli/view/cluster_view.h"
#include "output/paint.h"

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
	GAP_COUNT,
};

enum job_answer {
	ANSWER_NONE,
	ANSWER_SOME,
	ANSWER_MAYBE, /* each event may as well have fallen outside the job, or a node was failing already */
	ANSWER_UNKNOWN,
};

struct job_question {
	const char *id; /* as it was typed */
	const struct site *site;
	const struct job_runs *runs;
	const struct cluster_view *view;
	const char *no_notes; /* why the view has no nodes, or NULL */
};

struct job_event {
	const struct job_run *run;
	const struct noted_event *noted;
	bool sure; /* it fell within the run */
};

/* A line of ours in a job's AdminComment, from a node whose note may no longer have the event. */
struct job_told {
	const struct job_run *run;
	char text[EVENT_TEXT_SIZE];
};

struct job_events {
	struct job_question question;
	struct job_event *events; /* oldest first */
	size_t event_count;
	struct job_told *told;
	size_t told_count;
	struct hosts nodes;    /* all that it ran on */
	struct hosts findings; /* those that have had a finding since before its end */
	bool has_failing_node; /* among those */
	bool gaps[GAP_COUNT];
	struct hosts gap_nodes[GAP_COUNT];
	struct hosts gone; /* owns the names of the nodes that the view lacks */
};

/* All that the question points to must outlive the result, which is to be freed even on failure. */
int job_events_find(struct job_events *job, const struct job_question *question, struct error *error);
void job_events_free(struct job_events *job);

enum job_answer job_events_answer(const struct job_events *job);

void job_events_print(const struct job_events *job, const struct painter *painter);
void job_events_print_json(const struct job_events *job, FILE *out);
