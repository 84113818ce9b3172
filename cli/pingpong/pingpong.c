#include "cli/pingpong/pingpong.h"

#include <slurm/slurm.h>
#include <unistd.h>

#include "cli/common/allocated.h"
#include "cli/view/wording.h"
#include "slurm/nodes.h"

#define LONGEST_DURATION DAY
#define MOST_GBPS 100000

/* The job may wait for up to a minute, and its limit is rounded up to one. */
int64_t pingpong_span(const struct test_options *options)
{
	return options->duration + SPARE_TIME + 2 * MINUTE;
}

static int fill_testbed(struct testbed *testbed, void *hosts, struct error *error)
{
	int count = hosts ? slurm_hostlist_count(hosts) : 0;

	if (count < 1 || count > NODE_LIST_MAX_NAMES)
		return error_set(error, "expected a list of 1 to %d nodes, such as n[1-4]", NODE_LIST_MAX_NAMES);
	char **names = allocated(calloc((size_t)count, sizeof(*names)));

	for (int i = 0; i < count; i++)
		names[i] = allocated(slurm_hostlist_shift(hosts));
	testbed_init(testbed, (const char **)names, (size_t)count);
	for (int i = 0; i < count; i++)
		free(names[i]);
	free(names);
	return 0;
}

/* libslurm gets only a list that is known to be well formed, and not of billions. */
int pingpong_list_nodes(struct testbed *testbed, const char *nodes, struct error *error)
{
	char *copy = allocated(strdup(nodes));
	int result = hostlist_parse(copy, error);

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

	if (!proven || finding->severity == SEVERITY_UNKNOWN)
		return;
	if (config_for_node(file, finding->node->name, &config, IGNORED) == 0 && config.codes[finding->code].moved)
		finding->severity = config.codes[finding->code].to;
	config_free(&config);
}

const struct slurm_node *pingpong_node(const struct node_table *table, const char *name)
{
	static const struct slurm_node deleted;
	const struct slurm_node *node = node_table_find(table, name);

	return node ? node : &deleted;
}

int pingpong_run(struct pingpong *pingpong, const struct candidates *candidates,
		 const struct config_file *config_file, const struct test_options *options, struct error *error)
{
	struct findings *findings = &pingpong->findings;
	struct testbed *testbed = &pingpong->testbed;
	struct session *session = &pingpong->session;

	*session = (struct session){ .testbed = testbed, .options = *options };
	testbed->min_bps = options->min_bps;
	if ((candidates ? launch_plan_outside(&session->steps, testbed, candidates, error)
			: launch_plan_in_job(&session->steps, testbed, error)) < 0)
		return -1;
	bool is_ready = session_start(session, error) >= 0 &&
			(!options->changes_drains || nodes_load_table(&pingpong->before, 0, error) == 0);

	for_each_in(node, testbed->nodes, testbed->node_count) {
		const struct reason *ours = pingpong_our_drain(pingpong, node);

		node->on_trial |= ours && ours->code == CODE_SLOW;
	}
	int result = is_ready ? rounds_run(session, error) : -1;

	session_show("");
	if (result < 0) {
		session_end(session, true);
		return -1;
	}
	blame_judge(testbed, findings);
	mismatch_judge(testbed, findings);
	for (size_t i = 0; i < findings->count; i++)
		apply_config(&findings->items[i], config_file);
	findings_sort(findings);
	return 0;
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
	free(pingpong->session.steps.items);
	nodes_free(&pingpong->before);
	nodes_free(&pingpong->counted);
	testbed_free(&pingpong->testbed);
}

int pingpong_read_options(const struct arguments *arguments, struct test_options *options, struct path *config,
			  struct error *error)
{
	const char *duration = arguments->options[OPTION_DURATION], *rate = arguments->options[OPTION_MIN_RATE];
	const char *file = arguments->options[OPTION_CONFIG], *rest = "";
	int64_t mbps = rate ? text_thousandths(rate, &rest) : 0;
	struct rc_settings settings;

	*options = (struct test_options){
		.config = file ? realpath(file, config->text) : NULL,
		.quick = arguments->options[OPTION_QUICK],
		.duration = duration ? text_duration(duration) : 0,
	};
	if (duration && (options->duration < SECOND || options->duration > LONGEST_DURATION))
		return error_set(error, "--duration: expected a time from 1s to 1d, such as 5m");
	if (rate && (mbps <= 0 || mbps > MOST_GBPS * INT64_C(1000) || *rest))
		return error_set(error, "--min-rate: expected a number of Gb/s from 0.001 to %d, such as 350",
				 MOST_GBPS);
	if (options->quick && (duration || rate))
		return error_set(error, "--quick measures no rate, so it takes no --%s",
				 rate ? "min-rate" : "duration");
	options->min_bps = mbps * 1000000;
	return job_settings_import(true, error) < 0 ? -1 : job_settings_read(environ, &settings, error);
}
