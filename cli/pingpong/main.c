#include "cli/pingpong/pingpong.h"

#include <unistd.h>

#include "cli/slurm/setup.h"

/* A node's part. A mistake in its config does not keep it from being tested. */
static int serve(const struct arguments *arguments)
{
	struct check check;
	struct error error;

	command_load_check(arguments, &check, &error);
	int status = task_serve(&check, &error) < 0 ? command_fail("%s", error.text) : 0;

	check_close(&check);
	return status;
}

static int conclude(struct pingpong *pingpong, uint32_t job, const struct arguments *arguments)
{
	struct error error;

	pingpong_release(pingpong);
	if (arguments->options[OPTION_JSON])
		output_json(pingpong, stdout);
	else
		output_table(pingpong, stdout);
	fflush(stdout);
	if (arguments->options[OPTION_REQUEUE] && requeue_job(job, &pingpong->findings, &error) < 0)
		command_fail("the job was not moved: %s", error.text);
	return result_exit_status(findings_worst(&pingpong->findings));
}

/* A job of one node uses no path. Whoever names one node wants it tested, and is told that it was not. */
static void add_lone_node(struct pingpong *pingpong, bool named)
{
	const char *name = pingpong->testbed.nodes[0].name;
	struct job_finding finding = { .code = CODE_UNREADABLE,
				       .severity = named ? SEVERITY_UNKNOWN : SEVERITY_INFO };

	if (named)
		findings_add(&pingpong->findings, finding,
			     "%s was not tested, as it has no partner; name more nodes, or have root run "
			     "\"ib-check verify %s\"",
			     name, name);
	else
		findings_add(&pingpong->findings, finding, "%s is the only node, so there is no path to test",
			     name);
}

/* A port that is down offers nothing to test, so traffic alone would call its node sound. */
static void add_own_checks(const struct testbed *testbed, struct findings *findings)
{
	for_each_in(node, testbed->nodes, testbed->node_count) {
		const struct trouble *own = &node->own_check;
		struct job_finding finding = { .code = own->code,
					       .severity = own->severity,
					       .node = node,
					       .at_fault = own->severity == SEVERITY_FAIL };
		bool is_told = own->severity == SEVERITY_OFF;

		for_each_in(each, findings->items, findings->count)
			is_told |= each->node == node && each->code == own->code && each->severity >= own->severity;
		if (!is_told)
			findings_add(findings, finding, "%s, by its own check", own->message);
	}
	findings_sort(findings);
}

static int test_nodes(struct pingpong *pingpong, const struct config_file *config_file, uint32_t job,
		      const struct test_options *options, struct error *error)
{
	struct candidates candidates = { 0 };
	int result = -1;

	if (setup_connect(error) == 0 && (job || candidates_load(&candidates, pingpong_span(options), error) == 0))
		result = pingpong_run(pingpong, job ? NULL : &candidates, config_file, options, error);
	if (result == 0 && options->changes_drains)
		pingpong_drain(pingpong, config_file, job);
	if (result == 0)
		add_own_checks(&pingpong->testbed, &pingpong->findings);
	candidates_free(&candidates);
	return result;
}

static int coordinate(const char *nodes, const struct config_file *config_file, uint32_t job,
		      const struct test_options *options, const struct arguments *arguments)
{
	struct pingpong pingpong = { 0 };
	struct error error;
	int result = pingpong_list_nodes(&pingpong.testbed, nodes, &error);

	if (result == 0 && pingpong.testbed.node_count == 1)
		add_lone_node(&pingpong, arguments->operand);
	else if (result == 0)
		result = test_nodes(&pingpong, config_file, job, options, &error);
	int status = result < 0 ? command_fail("%s", error.text) : conclude(&pingpong, job, arguments);
	int interrupted_by = pingpong_release(&pingpong);

	pingpong_free(&pingpong);

	/* So that a script or a loop around it stops too. */
	if (interrupted_by)
		raise(interrupted_by);
	return status;
}

/* All that can be refused is, before any traffic. A mistake in the site's config stops only a run that drains. */
static int prepare(const char *nodes, uint32_t job, const struct arguments *arguments)
{
	const char *config = arguments->options[OPTION_CONFIG];
	bool drains = arguments->options[OPTION_DRAIN];
	struct test_options options;
	struct config_file config_file;
	struct error error;
	struct path path;

	if (pingpong_read_options(arguments, &options, &path, &error) < 0)
		return command_fail("%s", error.text);
	options.changes_drains = drains;
	bool broken = config_file_read(&config_file, config, &error) < 0;

	if (broken)
		fprintf(stderr, "%s\n", error.text);
	int status = broken && (drains || config) ? EXIT_MISUSE
						  : coordinate(nodes, &config_file, job, &options, arguments);

	config_file_free(&config_file);
	return status;
}

static int run(const struct arguments *arguments)
{
	uint32_t job = text_id(getenv("SLURM_JOB_ID"));
	int status = 0;

	if (getenv(TASK_VARIABLE))
		return serve(arguments);
	char *own = launch_job_nodes();
	const char *nodes = arguments->operand ? arguments->operand : own;

	if (arguments->options[OPTION_DRAIN] && geteuid() != 0)
		status = command_fail("only root may use --drain");
	else if (!nodes || !(job || (arguments->operand && geteuid() == 0)))
		status = command_fail(
			"pingpong tests the nodes of a job; run \"salloc -N4 ib-check pingpong\", or put "
			"\"ib-check pingpong\" in a batch script");
	else if (arguments->options[OPTION_REQUEUE] && !job)
		status = command_fail("--requeue is for a batch script");
	else if (!job || text_id(getenv("SLURM_PROCID")) == 0) /* under srun every task comes here; one is enough */
		status = prepare(nodes, job, arguments);
	free(own);
	return status;
}

const struct command pingpong_command = {
	.name = "pingpong",
	.operand = "NODES",
	.summary = "send real traffic between a job's nodes, and name the bad ports",
	.details = "Run inside an allocation, it tests reach, full-sized packets, latency and bandwidth between\n"
		   "the job's nodes, on each port that jobs use. NODES picks some of them. Root may also name\n"
		   "NODES outside any job: those in service are allocated, and drained ones stay drained.\n"
		   "Exit status: 0 ok, 1 warn, 2 fail, 3 unknown or misuse.\n",
	.examples = "  salloc -N64 ib-check pingpong\n"
		    "  ib-check pingpong --quick --requeue   # as the first line of a batch script\n"
		    "  ib-check pingpong --drain 'n[17-20]'\n",
	.options = TAKES(JSON) | TAKES(QUICK) | TAKES(DURATION) | TAKES(MIN_RATE) | TAKES(REQUEUE) | TAKES(DRAIN) |
		   TAKES(CONFIG),
	.run = run,
};
