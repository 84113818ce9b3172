/*
 * The drain rule: a node that fails is drained, up to MaxDrained, and returns when it has been sound for
 * ResumeAfter.
 *
 * drain_decide() is all of it, for every caller, and is pure. It returns a step, which its caller carries out
 * before it calls again. So it asks the controller only what the case needs, and a simulation can run a whole
 * cluster.
 */
#pragma once

#include "config/config.h"
#include "model/history.h"
#include "model/node_table.h"

enum drain_caller {
	CALLER_STEP, /* only publishes */
	CALLER_PROLOG,
	CALLER_HEALTH,
	CALLER_SWEEP,	/* saw the fault from another host; so does `status`, to say what would be drained */
	CALLER_TRAFFIC, /* a ping-pong or `verify`, which sees what no health check can */
};

enum drain_step {
	STEP_DONE,
	STEP_LOAD_NODE,	      /* into `self` */
	STEP_LOAD_PARTITIONS, /* into `partitions` */
	STEP_LOAD_OTHER,      /* the node `other_name` into `other`, which is NULL if Slurm has none */
	STEP_LOAD_TABLE,      /* into `table`; a recent one will do unless `needs_fresh_table` */
	STEP_SAVE,  /* the history, so that the next check asks if this one dies in the change that follows */
	STEP_DRAIN, /* with `reason` */
	STEP_UNDRAIN,
	STEP_PAUSE,   /* for DRAIN_PAUSE */
	STEP_PUBLISH, /* `comment`; if that fails, drain_forget_note() is due */
};

#define DRAIN_PAUSE 200

enum drain_outcome {
	OUTCOME_NONE,
	OUTCOME_DRAINED,
	OUTCOME_NEW_REASON, /* for a drain of ours */
	OUTCOME_RETURNED,
	OUTCOME_OURS,	  /* a drain of ours stands as it was */
	OUTCOME_ADMINS,	  /* another's does */
	OUTCOME_WITHHELD, /* the node fails, and stays in service */
	OUTCOME_RESUMED,  /* by somebody else, while it was tested with traffic */
};

/* A node's own check. The decision keeps the history up to date, and judges again once it has excused a loss. */
struct own_check {
	const struct snapshot *snapshot;
	const struct port_query *queries;
	struct history *history;
	struct verdict *verdict;
	struct drain_memory *memory; /* this node's, in that history */
	struct stamp stamp;
	bool is_cut_off;   /* as in the record */
	bool is_unsettled; /* a link was not given its time to come up, so it drains nothing */
};

/* How far the node is in finding out whether it may load the node table. */
struct turn {
	unsigned asked, failing;
	size_t stretch; /* of the cluster, in which it asked last */
	enum {
		TURN_OPEN,
		TURN_GO,
		TURN_WAIT
	} answer;
};

struct drain {
	/* The case. */
	enum drain_caller caller;
	const char *node;
	const struct config *config;	 /* that node's */
	uint64_t dice;			 /* any random number */
	struct own_check own;		 /* up to CALLER_HEALTH */
	struct node_finding finding;	 /* from the other callers; SEVERITY_INFO for a test that was passed */
	const struct slurm_node *before; /* CALLER_TRAFFIC: the node as it stood when the traffic began */

	/* What the steps have loaded. The last two may be given from the start. */
	const struct slurm_node *self, *other;
	bool is_under_test; /* loaded with `self`, for a health check: a test with traffic is running on the node */
	const struct partitions *partitions;
	const struct node_table *table;

	/* What the steps are to do. The caller frees the comment. */
	const char *other_name;
	bool needs_fresh_table;
	char reason[REASON_SIZE];
	char *comment;

	/* What came of it. */
	enum drain_outcome outcome;
	enum why_in_service withheld;
	const char *why; /* the node was returned, or is left as it is; it follows "as" */
	bool is_changed; /* the last health check did not say the same */
	bool was_resumed, was_judged_again;

	/* The decision's own. */
	unsigned stage, recounts;
	bool is_saved;
	enum drain_step last_step;
	struct turn turn;
};

enum drain_step drain_decide(struct drain *drain);

/* Whether all is done but to publish. */
bool drain_is_settled(const struct drain *drain);

/* The node's Comment may hold anything now, so the next health check looks at it. */
void drain_forget_note(struct drain *drain);

/* What a job start makes of the outcome. */
enum drain_result {
	DRAIN_NOT_TRIED, /* no failure, or none that we could or might act on */
	DRAIN_IN_FORCE,	 /* by us or by an admin */
	DRAIN_WITHHELD,
};

enum drain_result drain_result_of(const struct drain *drain);
