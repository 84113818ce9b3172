#include "drain/drainer.h"

#include <fcntl.h>
#include <unistd.h>

#include "slurm/cluster.h"
#include "slurm/nodes.h"
#include "util/file.h"
#include "util/log.h"
#include "util/paths.h"

int drainer_open_marker(const char *work, const char *node)
{
	return file_open_private(file_path_format(RUN_FOLDER "/%s.%s", work, node).text, IGNORED);
}

/* A lock by fcntl() is not inherited, so a child that hangs in a driver does not keep it. */
void drainer_mark_under_test(const char *node)
{
	int fd = geteuid() == 0 ? drainer_open_marker("traffic", node) : -1;

	if (fd >= 0)
		fcntl(fd, F_SETLK, &(struct flock){ .l_type = F_RDLCK });
}

static bool is_under_test(const char *node)
{
	struct flock lock = { .l_type = F_WRLCK };
	int fd = drainer_open_marker("traffic", node);
	bool is_locked = fd >= 0 && fcntl(fd, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;

	file_close(fd);
	return is_locked;
}

/* A controller that has just started may lift the drain and still return an error, so the node is read again. */
static int undrain(const char *node, struct error *error)
{
	struct node_table one = { 0 };
	bool is_lifted = nodes_undrain(node, error) == 0 || (nodes_load_one(&one, node, IGNORED) == 0 &&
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

static int load_self(struct node_table *one, struct drain *drain, struct error *error)
{
	if (nodes_load_one(one, drain->node, error) < 0)
		return -1;
	if (!(drain->self = node_table_find(one, drain->node)))
		return error_set(error, "the controller knows no node \"%s\"", drain->node);
	drain->is_drained = drain->self->drained_by != BY_NOBODY;
	drain->is_under_test =
		drain->caller == CALLER_HEALTH && drain->self->drained_by == BY_US && is_under_test(drain->node);
	return 0;
}

int drainer_carry_out(struct drainer *drainer, struct drain *drain, enum drain_request request, struct error *error)
{
	int status = 0;

	switch (request) {
	case DO_LOAD_NODE:
		return load_self(&drainer->self, drain, error);
	case DO_LOAD_OTHER:
		status = nodes_load_one(&drainer->other, drain->other_name, error);
		drain->other = node_table_find(&drainer->other, drain->other_name);
		return status;
	case DO_LOAD_PARTITIONS:
		drain->partitions = &drainer->partitions;
		return partitions_load(drain->node, &drainer->partitions, error);
	case DO_LOAD_TABLE:
		return load_table(drainer->table, drain, error);
	case DO_DRAIN:
		status = nodes_drain(drain->node, drain->reason, error);
		drain->is_drained |= status != NODES_REFUSED;
		return status;
	case DO_UNDRAIN:
		status = undrain(drain->node, error);
		drain->is_drained = status < 0;
		return status;
	case DO_PUBLISH:
		return nodes_set_comment(drain->node, drain->comment, error);
	default:
		clock_sleep(DRAIN_PAUSE);
		return 0;
	}
}

void drainer_end(struct drainer *drainer, struct drain *drain)
{
	nodes_free(&drainer->self);
	nodes_free(&drainer->other);
	partitions_free(&drainer->partitions);
	free(drain->comment);
	drain->comment = NULL;
	drain->self = drain->other = NULL;
	drain->partitions = NULL;
}

static int run_decision(struct drain *drain, struct node_table *table, struct error *error)
{
	struct drainer drainer = { .table = table };
	enum drain_request request;
	int status = 0;

	cluster_connect();
	while (status == 0 && (request = drain_decide(drain)))
		status = drainer_carry_out(&drainer, drain, request, error);
	drainer_end(&drainer, drain);
	return status;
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

enum drain_outcome drainer_apply_test(const struct drain_test *test, const struct slurm_node *before,
				      struct node_table *table, struct error *why)
{
	struct config config;
	struct drain drain = { .caller = test->caller,
			       .node = test->node,
			       .config = &config,
			       .finding = test->finding,
			       .before = before };

	if (config_for_node(test->config_file, test->node, &config, why) < 0 ||
	    run_decision(&drain, table, why) < 0)
		drain.outcome = OUTCOME_NONE;
	else
		error_set(why, "%s", drain.why ? drain.why : "it is in service");
	config_free(&config);
	log_test(test, &drain, why->text);
	return drain.outcome;
}
