/* Sweeps a subnet, perhaps more than once, and judges each link under its own host's config. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/common/allocated.h"
#include "cli/common/command.h"
#include "cli/fabric/fabric.h"
#include "cli/slurm/setup.h"
#include "drain/drain.h"
#include "slurm/cluster.h"

struct sweep {
	const struct check *check; /* of this node */
	struct discover_start start;
	struct subnet *subnet, *before; /* the last sweep, and the one at the start of a watch */
	struct subnet *expected;	/* from a file, or NULL */
	struct sweep_verdict verdict;
};

static int start_at_named(struct sweep *sweep, const char *name, struct error *error)
{
	const struct snapshot *snapshot = sweep->check->snapshot;
	const char *colon = strchrnul(name, ':');
	int64_t number = *colon ? text_number(colon + 1, 10) : 0;

	if (colon == name || strchr(name, '/') || number < 0 || number > UINT8_MAX)
		return error_set(error, "\"%.80s\" is not a device or a port such as mlx5_0:1", name);
	text_format(sweep->start.device, NAME_SIZE, "%.*s", (int)(colon - name), name);
	sweep->start.port = (unsigned)number;
	for_each_port(port, snapshot) {
		const struct adapter *adapter = snapshot_adapter_of(snapshot, port);

		if (!snapshot_name_covers(name, port->name))
			continue;
		if (adapter->family == FAMILY_OMNI_PATH || (*colon && port->layer > LAYER_INFINIBAND))
			return error_set(error, "%s is not an InfiniBand port", port->name);
		text_copy(sweep->start.device, NAME_SIZE, adapter->name);
	}
	return 0;
}

/* libibumad would take the first ACTIVE port, which on a GPU node can be NVLink's. */
static int start_at_best(struct sweep *sweep, struct error *error)
{
	const struct snapshot *snapshot = sweep->check->snapshot;
	const struct port *best = NULL;

	sweep->start.is_a_guess = true;
	for_each_port(port, snapshot)
		if (snapshot_takes_mads(snapshot, port) && (!best || port->state > best->state))
			best = port;
	if (!best)
		return snapshot->port_count ? error_set(error, "this node has no InfiniBand port that is up") : 0;
	text_copy(sweep->start.device, NAME_SIZE, snapshot_adapter_of(snapshot, best)->name);
	sweep->start.port = best->number;
	return 0;
}

/* What can go wrong here does so before time is spent on a sweep. */
static int prepare(struct sweep *sweep, const struct arguments *arguments, struct error *error)
{
	const char *save = arguments->options[OPTION_SAVE], *expect = arguments->options[OPTION_EXPECT];
	struct cluster cluster; /* loaded to make sure of the controller */

	if (!sweep->check->config.mads)
		return error_set(error, "the config says Mads=no, and a sweep is made of them");
	if ((arguments->operand ? start_at_named(sweep, arguments->operand, error) : start_at_best(sweep, error)) <
	    0)
		return -1;
	if (expect)
		sweep->expected = subnet_new();
	if ((save && file_find_folder(save, error) < 0) ||
	    (expect && topology_read(sweep->expected, expect, error) < 0))
		return -1;
	if (!arguments->options[OPTION_DRAIN])
		return 0;
	return setup_connect(error) < 0 ? -1 : cluster_load(&cluster, error);
}

/* A config only moves what the defaults have found, unless there is a watch for its limits to judge. */
static int judge_link(struct sweep *sweep, const struct subnet_port *port, struct error *error)
{
	struct sweep_verdict *verdict = &sweep->verdict;
	struct fault *fault = &verdict->faults[verdict->fault_count];
	struct config config;

	config_init(&config);
	if (!sweep_judge_link(verdict, port, &config, fault) && !verdict->before)
		return 0;
	int result = config_for_node(&sweep->check->config_file, sweep_host(fault), &config, error);
	verdict->fault_count += sweep_judge_link(verdict, port, &config, fault);
	config_free(&config);
	return result;
}

static int judge_cabling(struct sweep *sweep, struct error *error)
{
	struct sweep_verdict *verdict = &sweep->verdict;
	size_t kept = verdict->fault_count;
	int result = cabling_compare(sweep->expected, sweep->subnet, verdict, error);

	for (size_t i = kept; result == 0 && i < verdict->fault_count; i++) {
		struct fault fault = verdict->faults[i];
		struct config config;

		result = config_for_node(&sweep->check->config_file, sweep_host(&fault), &config, error);
		if (cabling_apply_config(&fault, &config))
			verdict->faults[kept++] = fault;
		config_free(&config);
	}
	verdict->fault_count = kept;
	return result;
}

static void forget_last(struct sweep *sweep)
{
	free(sweep->verdict.faults);
	free(sweep->verdict.cabling.off_hosts);
	subnet_free(sweep->subnet);
}

/* Sweeps and judges, in the place of the last sweep. */
static int sweep_run(struct sweep *sweep, struct error *error)
{
	forget_last(sweep);
	struct subnet *subnet = sweep->subnet = subnet_new();

	sweep->verdict = (struct sweep_verdict){ .subnet = subnet, .before = sweep->before };
	discover_subnet(&sweep->start, subnet);
	if (subnet->trouble.text[0])
		return error_set(error, "%s", subnet->trouble.text);

	size_t most_changes = sweep->expected ? subnet->port_count + sweep->expected->port_count : 0;

	sweep->verdict.faults = allocated(calloc(subnet->port_count + most_changes, sizeof(struct fault)));
	for (unsigned i = 0; i < subnet->port_count; i++)
		if (judge_link(sweep, &subnet->ports[i], error) < 0)
			return -1;
	if (sweep->expected && judge_cabling(sweep, error) < 0)
		return -1;
	sweep_conclude(&sweep->verdict, &sweep->check->config);
	return 0;
}

static int sweep_save(const struct sweep *sweep, const char *path, struct error *error)
{
	char *text = NULL;
	size_t length;
	FILE *out = allocated(open_memstream(&text, &length));

	topology_write(sweep->subnet, out);
	allocated_close(out, &text);
	int result = file_save(path, text, length, error);

	free(text);
	return result;
}

/* A terminal gets one line that counts down, and a log gets a line a minute. */
static void wait_until(int64_t end, const struct subnet *subnet)
{
	bool terminal = isatty(STDERR_FILENO);

	for (int64_t left; (left = end - clock_uptime()) > 0; clock_sleep(MIN(left, terminal ? SECOND : MINUTE))) {
		int seconds = (int)((left + SECOND - 1) / SECOND);

		fprintf(stderr, "Watching the counters of %u nodes: %d:%02d left%s", subnet->node_count,
			seconds / 60, seconds % 60, terminal ? " \r" : "\n");
	}
	if (terminal)
		fputs("\033[K", stderr);
}

static int watch(struct sweep *sweep, int64_t span, struct error *error)
{
	sweep->before = sweep->subnet;
	sweep->subnet = NULL;
	wait_until(sweep->before->taken + span, sweep->before);
	return sweep_run(sweep, error);
}

/* A port that may be coming up gets the time that a prolog would give it. */
static int drain(struct sweep *sweep, struct error *error)
{
	if (fabric_drain_is_early(&sweep->verdict)) {
		clock_sleep(LINK_WAIT);
		if (sweep_run(sweep, error) < 0)
			return -1;
	}
	fabric_drain(&sweep->verdict, &sweep->check->config_file);
	return 0;
}

static int print(const struct sweep_verdict *verdict, const struct arguments *arguments)
{
	if (arguments->options[OPTION_DOT])
		fabric_dot_print(verdict, stdout);
	else if (arguments->options[OPTION_JSON])
		fabric_json_print(verdict, stdout);
	else
		fabric_table_print(verdict, stdout);
	return result_exit_status(verdict->severity);
}

static int sweep(const struct check *check, const struct arguments *arguments)
{
	const char *save = arguments->options[OPTION_SAVE], *span = arguments->options[OPTION_WATCH];
	struct sweep sweep = { .check = check };
	struct error error;
	bool failed = prepare(&sweep, arguments, &error) < 0 || sweep_run(&sweep, &error) < 0 ||
		      (save && sweep_save(&sweep, save, &error) < 0) ||
		      (span && watch(&sweep, text_duration(span), &error) < 0) ||
		      (arguments->options[OPTION_DRAIN] && drain(&sweep, &error) < 0);
	int status = failed ? command_fail("%s", error.text) : print(&sweep.verdict, arguments);

	forget_last(&sweep);
	subnet_free(sweep.before);
	subnet_free(sweep.expected);
	return status;
}

static int run(const struct arguments *arguments)
{
	const char *save = arguments->options[OPTION_SAVE], *span = arguments->options[OPTION_WATCH];

	if (span && (text_duration(span) < SECOND || text_duration(span) > DAY))
		return command_fail("--watch: expected a time from 1s to 1d, such as 5m, not \"%.40s\"", span);
	if (arguments->options[OPTION_JSON] && arguments->options[OPTION_DOT])
		return command_fail("choose one of --json and --dot");
	if (save && (!save[0] || strcmp(save, "-") == 0))
		return command_fail("--save needs the name of a file, since the report goes to standard output");
	return command_with_check(arguments, sweep);
}

const struct command fabric_command = {
	.name = "fabric",
	.operand = "PORT",
	.summary = "sweep the subnet for bad links, rising counters and a missing subnet manager",
	.details = "Sweeps the InfiniBand subnet of PORT, or of this node's first ACTIVE port, and prints\n"
		   "a line for each bad link. It needs root, and changes and clears nothing in the fabric.\n"
		   "With --expect it also names missing switches and links, and cables that were moved.\n"
		   "Exit status: 0 ok, 1 warn, 2 fail, 3 unknown or misuse.\n",
	.examples = "  ib-check fabric\n"
		    "  ib-check fabric mlx5_4:1 --watch 5m\n"
		    "  ib-check fabric --save fabric.net\n"
		    "  ib-check fabric --expect fabric.net\n"
		    "  ib-check fabric --dot | dot -Tsvg >fabric.svg\n",
	.options = TAKES(JSON) | TAKES(DOT) | TAKES(WATCH) | TAKES(SAVE) | TAKES(EXPECT) | TAKES(DRAIN) |
		   TAKES(CONFIG) | TAKES(NODE),
	.run = run,
};
