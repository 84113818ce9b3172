#include "cli/fabric/sweep.h"

#include <stdlib.h>
#include <string.h>

#include "cli/fabric/cabling.h"
#include "cli/fabric/match.h"
#include "cli/fabric/topology.h"
#include "util/file.h"

/* libibumad would take the first ACTIVE port, which on a GPU node can be NVLink's. */
static const struct port *best_port(const struct snapshot *snapshot)
{
	const struct port *best = NULL;

	for_each_port(port, snapshot)
		if (snapshot_takes_mads(snapshot, port) && (!best || port->state > best->state))
			best = port;
	return best;
}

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

int sweep_open(struct sweep *sweep, const struct check *check, const char *port, struct error *error)
{
	const struct port *best = best_port(check->snapshot);

	*sweep = (struct sweep){ .check = check, .start.is_a_guess = !port };
	if (!check->config.mads)
		return error_set(error, "the config says Mads=no, and a sweep is made of them");
	if (port)
		return start_at_named(sweep, port, error);
	if (!best && check->snapshot->port_count > 0)
		return error_set(error, "this node has no InfiniBand port that is up");
	if (best) {
		text_copy(sweep->start.device, NAME_SIZE, snapshot_adapter_of(check->snapshot, best)->name);
		sweep->start.port = best->number;
	}
	return 0;
}

static void forget_last(struct sweep *sweep)
{
	free(sweep->verdict.faults);
	free(sweep->verdict.cabling.off_hosts);
	subnet_free(sweep->subnet);
}

void sweep_close(struct sweep *sweep)
{
	forget_last(sweep);
	subnet_free(sweep->before);
	subnet_free(sweep->expected);
}

int sweep_expect(struct sweep *sweep, const char *path, struct error *error)
{
	sweep->expected = subnet_new();
	return sweep->expected ? topology_read(sweep->expected, path, error) : error_set(error, "out of memory");
}

int sweep_save(const struct sweep *sweep, const char *path, struct error *error)
{
	char *text = NULL;
	size_t length;
	FILE *out = open_memstream(&text, &length);

	if (out)
		topology_write(sweep->subnet, out);
	int result =
		out && fclose(out) == 0 ? file_save(path, text, length, error) : error_set(error, "out of memory");

	free(text);
	return result;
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

static int add_change(struct sweep *sweep, struct fault fault, struct error *error)
{
	struct config config;
	int result = config_for_node(&sweep->check->config_file, sweep_host(&fault), &config, error);

	if (cabling_apply_config(&fault, &config))
		sweep->verdict.faults[sweep->verdict.fault_count++] = fault;
	config_free(&config);
	return result;
}

static int judge_cabling(struct sweep *sweep, struct error *error)
{
	struct subnet *expected = sweep->expected, *present = sweep->subnet;
	struct fault fault;

	if (match_subnets(expected, present, error) < 0)
		return -1;
	for (unsigned i = 0; i < present->port_count; i++)
		if (cabling_judge_present(&present->ports[i], &fault) && add_change(sweep, fault, error) < 0)
			return -1;
	for (unsigned i = 0; i < expected->port_count; i++)
		if (cabling_judge_expected(&expected->ports[i], &fault) && add_change(sweep, fault, error) < 0)
			return -1;
	return cabling_summarize(expected, present, &sweep->verdict.cabling) ? 0
									     : error_set(error, "out of memory");
}

int sweep_run(struct sweep *sweep, struct error *error)
{
	forget_last(sweep);
	struct subnet *subnet = sweep->subnet = subnet_new();

	sweep->verdict = (struct sweep_verdict){ .subnet = subnet, .before = sweep->before };
	if (!subnet)
		return error_set(error, "out of memory");
	discover_subnet(&sweep->start, subnet);
	if (subnet->trouble[0])
		return error_set(error, "%s", subnet->trouble);

	size_t most_changes = sweep->expected ? subnet->port_count + sweep->expected->port_count : 0;

	sweep->verdict.faults = calloc(subnet->port_count + most_changes, sizeof(struct fault));
	if (!sweep->verdict.faults)
		return error_set(error, "out of memory");
	for (unsigned i = 0; i < subnet->port_count; i++)
		if (judge_link(sweep, &subnet->ports[i], error) < 0)
			return -1;
	if (sweep->expected && judge_cabling(sweep, error) < 0)
		return -1;
	sweep_conclude(&sweep->verdict, &sweep->check->config);
	return 0;
}
