/*
 * The drain rule: a node that fails is drained, up to MaxDrained, and returns when it has been sound for
 * ResumeAfter. One that has lost its fabric is drained without counting, unless the site has set MaxDrained.
 *
 * drain_decide() is all of it, for every caller, and is pure. It returns a request, which its caller carries out
 * before it calls again. So it asks the controller only what the case needs, and a simulation can run a whole
 * cluster.
 */
#pragma once

#include "config/config.h"
#include "model/history.h"
#include "model/node_table.h"

enum drain_caller {
	CALLER_STEP, /* a job step's check, which only publishes */
	CALLER_PROLOG,
	CALLER_HEALTH,
	CALLER_SWEEP,	/* a sweep from another host; also `status`, to say what would be drained */
	CALLER_TRAFFIC, /* a ping-pong or `verify`, which sees what no health check can */
};

/* Those that only read come first. */
enum drain_request {
	DO_NOTHING,
	DO_LOAD_NODE,	    /* into `self` */
	DO_LOAD_PARTITIONS, /* into `partitions` */
	DO_LOAD_OTHER,	    /* the node `other_name` into `other`, which is NULL if Slurm has none */
	DO_LOAD_TABLE,	    /* into `table`; a recent one will do unless `needs_fresh_table` */
	DO_SAVE,	    /* the history, so that the next check asks the controller if this one dies */
	DO_DRAIN,	    /* with `reason` */
	DO_UNDRAIN,
	DO_PAUSE,   /* for DRAIN_PAUSE */
	DO_PUBLISH, /* `comment` */
};

#define DRAIN_PAUSE 200

enum drain_outcome {
	OUTCOME_NONE,
	OUTCOME_DRAINED,
	OUTCOME_NEW_REASON, /* for a drain of ours */
	OUTCOME_RETURNED,
	OUTCOME_OURS,		 /* a drain of ours stands as it was */
	OUTCOME_ADMINS,		 /* an admin's drain stands */
	OUTCOME_LEFT_IN_SERVICE, /* the node fails, and stays in service */
	OUTCOME_RESUMED,	 /* by somebody else, while it was tested with traffic */
};

/* A node's own check. The decision keeps its history up to date, and judges again if a loss stops counting. */
struct own_check {
	const struct snapshot *snapshot;
	const struct port_query *queries;
	struct history *history;
	struct verdict *verdict;
	struct drain_memory *memory; /* this node's, in that history */
	struct stamp stamp;
	bool is_cut_off;   /* it has lost its fabric; the decision sets this */
	bool is_unsettled; /* a link was not given its time to come up, so it drains nothing */
};

/* The sample of other nodes from which a node learns whether it is its turn to load the node table. */
struct turn {
	unsigned asked, failing;
	size_t group; /* of nodes, in which the last one that it asked about is */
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
	struct own_check own;		 /* from a step, the prolog or the health check */
	struct node_finding finding;	 /* from the other callers; SEVERITY_INFO for a test that was passed */
	const struct slurm_node *before; /* CALLER_TRAFFIC: the node as it stood when the traffic began */

	/* What the requests have loaded. The last two may be given from the start. */
	const struct slurm_node *self, *other;
	bool is_under_test; /* loaded with `self`, for a health check: a test with traffic is running on the node */
	const struct partitions *partitions;
	const struct node_table *table;

	/* What the requests are to do. The caller frees the comment. */
	const char *other_name;
	bool needs_fresh_table;
	char reason[REASON_SIZE];
	char *comment;

	/* What came of it. */
	enum drain_outcome outcome;
	enum why_in_service why_in_service;
	const char *why; /* why the node was returned or left as it is; it follows "as" in the log */
	bool is_changed; /* the last health check did not say the same */
	bool is_drained; /* by anybody, as the requests last showed; also if the call to drain it timed out */
	bool was_resumed, was_judged_again;

	/* Where the decision has got to. */
	unsigned stage, recounts;
	bool is_saved, has_begun_failure;
	enum drain_request last_request;
	struct turn turn;
};

enum drain_request drain_decide(struct drain *drain);

/* Whether the outcome is final, and at most the note is left to publish. */
bool drain_is_settled(const struct drain *drain);

/* Begins again after another check has changed the node's drain. A decision that is settled just ends instead. */
void drain_start_over(struct drain *drain);

/* The rest are the stages of drain_decide(). Each is in the file that its prefix names. */
static inline bool drain_node_fails(const struct drain *drain)
{
	return drain->finding.severity == SEVERITY_FAIL;
}

/* The time of the node's own check, on its history's clock. */
static inline int64_t own_check_now(const struct drain *drain)
{
	return history_now(drain->own.history, &drain->own.snapshot->taken);
}

/* Takes the verdict and the config's cap into the memory, and the failure to drain for into the finding. */
void own_check_remember(struct drain *drain);

/* Runs the rules again, once losses no longer count. */
void own_check_judge_again(struct drain *drain);

/* A sound node with nothing new to tell asks the controller nothing. */
bool own_check_must_ask(const struct drain *drain);

/* Takes in what the controller shows: who has drained the node, and whether it is under maintenance. */
void own_check_review(struct drain *drain);

/* The prolog drains at once, and the health check at its second failure in a row. */
bool own_check_is_due(const struct drain *drain);

/* Whether an admin has changed the middle of the node's reason, which leaves it looking like ours. */
bool own_check_reason_is_edited(const struct drain *drain);

bool own_check_counts_towards_third(int code);
bool own_check_is_third_drain(const struct drain *drain);

/* Takes the outcome into the memory. */
void own_check_settle(struct drain *drain);

/* Whether the node needs the table, to look for other hosts that share its link losses. */
bool shared_losses_must_compare(const struct drain *drain);

/* Compares its losses with those in the table. The shared ones no longer count towards `flap`. */
void shared_losses_discount(struct drain *drain);

/* Whether the node fails only for losses so new that other hosts may share them, but not have published theirs. */
bool shared_losses_are_too_new(const struct drain *drain);

/* Gives other hosts time to publish their losses, if they may not have been able to. */
void shared_losses_wait_for_others(struct drain *drain);

/* Begins or ends a failure by the verdict alone, so that the week has it even if the controller is away. */
void week_remember(struct drain *drain);

/* Takes the outcome into the week. `resume` says who would lift a drain for the failure. */
void week_settle(struct drain *drain, enum resume resume);

/* Finds out whether the node may load the table now, and puts the answer in `turn`. */
enum drain_request outage_take_turn(struct drain *drain);

/* Sets the wait before the node may load the table again, after a load that led to no drain. */
void outage_after_look(struct drain *drain);

/* Whether the node has something to tell that it has not told. Only the health check renews a stamp. */
bool publish_is_due(const struct drain *drain);

/* Reads the node afresh and replaces its note, if that is due or the note is no longer there. */
enum drain_request publish_note(struct drain *drain);

#define LINK_WAIT (2 * SECOND)

bool link_wait_is_booting(int64_t uptime);

/* Returns 0 unless the verdict's worst finding is of a kind that passes by itself. */
int64_t link_wait_for(const struct verdict *verdict, const struct config *config, int64_t uptime);
