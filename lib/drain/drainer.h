/* Carries out the requests of the drain rule on the controller, and logs what came of them. */
#pragma once

#include "drain/drain.h"

/* What the requests have loaded. */
struct drainer {
	struct node_table *table; /* empty or recent, and the caller's to free, so that one can serve many nodes */
	struct node_table self, other;
	struct partitions partitions;
};

/* Carries out any request but DO_SAVE, which is left to the caller. */
int drainer_carry_out(struct drainer *drainer, struct drain *drain, enum drain_request request,
		      struct error *error);

/* Frees what was loaded for that drain. */
void drainer_end(struct drainer *drainer, struct drain *drain);

/* What a sweep or a test with traffic has found of a node. */
struct drain_test {
	enum drain_caller caller;
	const char *node;
	const struct config_file *config_file;
	struct node_finding finding; /* SEVERITY_FAIL, or SEVERITY_INFO for a pass, which only traffic can give */
	const char *name;	     /* for the log: "a sweep" */
	uint32_t job;		     /* for the log, or 0 */
};

/*
 * Applies the rule to it. `before` is the node as it stood when the traffic began, or NULL for a sweep. `why` is
 * set to why the node is left as it is. After a failure the outcome is OUTCOME_NONE.
 */
enum drain_outcome drainer_apply_test(const struct drain_test *test, const struct slurm_node *before,
				      struct node_table *table, struct error *why);

/* Opens the file that is locked while some work on the node is under way. Returns the descriptor, or -1. */
int drainer_open_marker(const char *work, const char *node);

/* Keeps health checks from returning the node until this process ends. It must run on that node, as root. */
void drainer_mark_under_test(const char *node);

/* Logs a fault for which the caller has chosen not to drain the node. */
void drainer_log_spared(const struct drain_test *test, const char *why);
