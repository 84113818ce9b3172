#include "cli/pingpong/pingpong.h"

#include <slurm/slurm.h>
#include <stdlib.h>
#include <string.h>

#include "cli/pingpong/blame.h"
#include "cli/pingpong/mismatch.h"
#include "cli/view/node_list.h"
#include "config/hostlist.h"
#include "slurm/nodes.h"
#include "util/array.h"

/* Beyond the duration: for the prologs and the retests. It also ends an allocation that nobody could give back. */
#define SPARE_TIME (5 * MINUTE)

/* The job may wait for up to a minute, and its limit is rounded up to one. */
int64_t pingpong_span(const struct pingpong_options *options)
{
	return options->rounds.duration + SPARE_TIME + 2 * MINUTE;
}

static int fill_testbed(struct testbed *testbed, void *hosts, struct error *error)
{
	int count = hosts ? slurm_hostlist_count(hosts) : 0, taken = 0;

	if (count < 1 || count > NODE_LIST_MAX_NAMES)
		return error_set(error, "expected a list of 1 to %d nodes, such as n[1-4]", NODE_LIST_MAX_NAMES);
	char **names = calloc((size_t)count, sizeof(*names));

	while (names && taken < count && (names[taken] = slurm_hostlist_shift(hosts)))
		taken++;
	int result = taken == count ? testbed_init(testbed, (const char **)names, (size_t)count) : -1;

	while (taken > 0)
		free(names[--taken]);
	free(names);
	return result < 0 ? error_set(error, "out of memory") : 0;
}

/* libslurm gets only a list that is known to be well formed, and not of billions. */
int pingpong_list_nodes(struct testbed *testbed, const char *nodes, struct error *error)
{
	char *copy = strdup(nodes);
	int result = copy ? hostlist_parse(copy, error) : error_set(error, "out of memory");

	free(copy);
	if (result < 0)
		return -1;
	void *hosts = slurm_hostlist_create(nodes);

	result = fill_testbed(testbed, hosts, error);
	if (hosts)
		slurm_hostlist_destroy(hosts);
	return result;
}

/* Fail=, Warn= and Off= move what was proven of a node, and not what is in doubt. */
static void apply_config(struct job_finding *finding, const struct config_file *file)
{
	bool proven = finding->at_fault || finding->code == CODE_MISMATCH;
	struct config config;
	struct error ignored;

	if (!proven || finding->severity == SEVERITY_UNKNOWN)
		return;
	if (config_for_node(file, finding->node->name, &config, &ignored) == 0 && config.codes[finding->code].moved)
		finding->severity = config.codes[finding->code].to;
	config_free(&config);
}

const struct slurm_node *pingpong_before(const struct pingpong *pingpong, const char *name)
{
	static const struct slurm_node deleted;
	const struct slurm_node *node = node_table_find(&pingpong->before, name);

	return node ? node : &deleted;
}

static int run_rounds(struct pingpong *pingpong, const struct pingpong_options *options, struct error *error)
{
	struct session *session = &pingpong->session;

	*session = (struct session){ .testbed = &pingpong->testbed,
				     .launch = &pingpong->launch,
				     .options = options->session };
	session->options.time_limit = options->rounds.duration + SPARE_TIME;
	pingpong->testbed.min_bps = options->min_bps;
	bool is_ready = session_start(session, error) >= 0 &&
			(!options->changes_drains || nodes_load_table(&pingpong->before, 0, error) == 0);

	for_each_in(node, pingpong->testbed.nodes, pingpong->testbed.node_count) {
		const struct slurm_node *before = pingpong_before(pingpong, node->name);

		node->on_trial |= before->drained_by == BY_US && before->ours.code == CODE_SLOW;
	}
	int rounds = is_ready ? rounds_run(session, &options->rounds, error) : -1;

	options->session.progress(NULL);
	if (rounds < 0) {
		session_end(session, true);
		return -1;
	}
	pingpong->rounds = (unsigned)rounds;
	return 0;
}

int pingpong_run(struct pingpong *pingpong, const struct candidates *candidates,
		 const struct config_file *config_file, const struct pingpong_options *options, struct error *error)
{
	struct findings *findings = &pingpong->findings;
	struct testbed *testbed = &pingpong->testbed;

	if ((candidates ? launch_plan_outside(&pingpong->launch, testbed, candidates, error)
			: launch_plan_in_job(&pingpong->launch, testbed, error)) < 0 ||
	    run_rounds(pingpong, options, error) < 0)
		return -1;
	blame_judge(testbed, findings);
	mismatch_judge(testbed, findings);
	for (size_t i = 0; i < findings->count; i++)
		apply_config(&findings->items[i], config_file);
	findings_sort(findings);
	return findings->out_of_memory ? error_set(error, "out of memory") : 0;
}

int pingpong_release(struct pingpong *pingpong)
{
	session_end(&pingpong->session, false);
	return pingpong->session.steps.interrupted_by;
}

void pingpong_free(struct pingpong *pingpong)
{
	pingpong_release(pingpong);
	findings_free(&pingpong->findings);
	free(pingpong->launch.steps);
	nodes_free(&pingpong->before);
	testbed_free(&pingpong->testbed);
}
