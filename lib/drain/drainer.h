/* Carries out the steps of the drain rule on the controller, and logs what came of them. */
#pragma once

#include "policy/drain.h"

struct drainer {
	/* Empty or recent, and the caller's to free. With one for a whole run, hosts past MaxDrained cost little.
	 */
	struct node_table *table;

	/* For STEP_SAVE, which only a node's own check has. */
	int (*save)(void *context, struct error *error);
	void *context;
};

/* Carries out that step and all that follow. After a failure the node may or may not be drained. */
int drainer_run(const struct drainer *drainer, struct drain *drain, enum drain_step step, struct error *error);

/* What a sweep or a test with traffic has found of a node. */
struct drain_test {
	enum drain_caller caller;
	const char *node;
	const struct config_file *config_file;
	struct node_finding finding; /* SEVERITY_FAIL, or SEVERITY_INFO for a pass, which only traffic can give */
	const char *name;	     /* for the log: "a sweep" */
	uint32_t job;		     /* for the log, or 0 */
};

/* Applies the rule to it. `why` says why the node is left as it is; after a failure the outcome is OUTCOME_NONE. */
enum drain_outcome drainer_apply_test(const struct drain_test *test, struct node_table *table, struct error *why);

/* The same for CALLER_TRAFFIC, whose result holds for the node as it stood `before` the traffic. */
enum drain_outcome drainer_apply_traffic(const struct drain_test *test, const struct slurm_node *before,
					 struct node_table *table, struct error *why);

/* Until this process ends, no health check returns the node, which is the one that it runs on. Only root can. */
void drainer_mark_under_test(const char *node);

/* Logs a fault that its finder does not hold against the node. */
void drainer_log_spared(const struct drain_test *test, const char *why);
