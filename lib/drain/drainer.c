#include "drain/drainer.h"

#include <fcntl.h>
#include <unistd.h>

#include "slurm/cluster.h"
#include "slurm/nodes.h"
#include "slurm/partitions.h"
#include "util/file.h"
#include "util/log.h"
#include "util/paths.h"

/* What the steps have loaded. */
struct loaded {
	struct node_table self, other;
	struct partitions partitions;
};

static int open_test_lock(const char *node)
{
	struct error ignored;
	struct path path;

	text_format(path.text, sizeof(path.text), RUN_FOLDER "/traffic.%s", node);
	return file_open_private(path.text, &ignored);
}

/* A lock of this kind is not inherited, so a child that hangs in a driver does not keep it. */
void drainer_mark_under_test(const char *node)
{
	int fd = geteuid() == 0 ? open_test_lock(node) : -1;

	if (fd >= 0)
		fcntl(fd, F_SETLK, &(struct flock){ .l_type = F_RDLCK });
}

static bool is_under_test(const char *node)
{
	struct flock lock = { .l_type = F_WRLCK };
	int fd = open_test_lock(node);
	bool is_held = fd >= 0 && fcntl(fd, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;

	file_close(fd);
	return is_held;
}

/* A controller that has just started lifts the drain of a node that it has not heard from, and reports an error. */
static int undrain(const char *node, struct error *error)
{
	struct node_table one = { 0 };
	struct error ignored;
	bool is_lifted = nodes_undrain(node, error) == 0 || (nodes_load_one(&one, node, &ignored) == 0 &&
							     one.count && one.nodes->drained_by == BY_NOBODY);

	nodes_free(&one);
	return is_lifted ? 0 : -1;
}

static int load_table(struct node_table *table, struct drain *drain, struct error *error)
{
	bool may_share = drain->caller == CALLER_PROLOG && !drain->needs_fresh_table;

	drain->table = table;
	if (table->count > 0 && !drain->needs_fresh_table)
		return 0;
	return nodes_load_table(table, may_share ? NODES_SHARED_AGE : 0, error);
}

static int carry_out(const struct drainer *drainer, struct drain *drain, enum drain_step step,
		     struct loaded *loaded, struct error *error)
{
	switch (step) {
	case STEP_LOAD_NODE:
		if (nodes_load_one(&loaded->self, drain->node, error) < 0)
			return -1;
		drain->self = node_table_find(&loaded->self, drain->node);
		drain->is_under_test = drain->caller == CALLER_HEALTH && drain->self &&
				       drain->self->drained_by == BY_US && is_under_test(drain->node);
		return drain->self ? 0 : error_set(error, "the controller knows no node \"%s\"", drain->node);
	case STEP_LOAD_OTHER:
		if (nodes_load_one(&loaded->other, drain->other_name, error) < 0)
			return -1;
		drain->other = node_table_find(&loaded->other, drain->other_name);
		return 0;
	case STEP_LOAD_PARTITIONS:
		drain->partitions = &loaded->partitions;
		return partitions_load(drain->node, &loaded->partitions, error);
	case STEP_LOAD_TABLE:
		return load_table(drainer->table, drain, error);
	case STEP_SAVE:
		return drainer->save ? drainer->save(drainer->context, error) : 0;
	case STEP_DRAIN:
		return nodes_drain(drain->node, drain->reason, error);
	case STEP_UNDRAIN:
		return undrain(drain->node, error);
	case STEP_PUBLISH:
		return nodes_set_comment(drain->node, drain->comment, error);
	default:
		clock_sleep(DRAIN_PAUSE);
		return 0;
	}
}

int drainer_run(const struct drainer *drainer, struct drain *drain, enum drain_step step, struct error *error)
{
	struct loaded loaded = { 0 };

	cluster_connect();
	while (step != STEP_DONE && carry_out(drainer, drain, step, &loaded, error) == 0)
		step = drain_decide(drain);
	nodes_free(&loaded.self);
	nodes_free(&loaded.other);
	partitions_free(&loaded.partitions);
	free(drain->comment);
	drain->comment = NULL;
	drain->self = drain->other = NULL;
	drain->partitions = NULL;
	return step == STEP_DONE ? 0 : -1;
}

void drainer_log_spared(const struct drain_test *test, const char *why)
{
	char summary[SUMMARY_SIZE];

	reason_summarize(summary, &test->finding);
	log_open(test->node, test->job);
	log_line(LOG_WARNING, "did not drain the node after %s, as %s: %s", test->name, why, summary);
}

static void log_test(const struct drain_test *test, const struct drain *drain, const char *why)
{
	log_open(test->node, test->job);
	if (drain->outcome == OUTCOME_DRAINED)
		log_line(LOG_WARNING, "drained the node after %s: %s", test->name, drain->reason);
	else if (drain->outcome == OUTCOME_NEW_REASON)
		log_line(LOG_WARNING, "kept the node drained after %s: %s", test->name, drain->reason);
	else if (drain->outcome == OUTCOME_RETURNED)
		log_line(LOG_NOTICE, "resumed the node after %s; it was drained for %s", test->name, drain->reason);
	else if (test->finding.severity == SEVERITY_FAIL)
		drainer_log_spared(test, why);
}

enum drain_outcome drainer_apply_traffic(const struct drain_test *test, const struct slurm_node *before,
					 struct node_table *table, struct error *why)
{
	struct config config;
	struct drain drain = { .caller = test->caller,
			       .node = test->node,
			       .config = &config,
			       .finding = test->finding,
			       .before = before };

	if (config_for_node(test->config_file, test->node, &config, why) < 0 ||
	    drainer_run(&(struct drainer){ .table = table }, &drain, drain_decide(&drain), why) < 0)
		drain.outcome = OUTCOME_NONE;
	else
		error_set(why, "%s", drain.why ? drain.why : "it is in service");
	config_free(&config);
	log_test(test, &drain, why->text);
	return drain.outcome;
}

enum drain_outcome drainer_apply_test(const struct drain_test *test, struct node_table *table, struct error *why)
{
	return drainer_apply_traffic(test, NULL, table, why);
}
