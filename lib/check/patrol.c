#include "check/patrol.h"

#include <stdlib.h>
#include <string.h>

#include "fabric/neighbour.h"

/* libibumad would take the first ACTIVE port, which on a GPU node can be NVLink's. */
static const struct port *best_port(const struct snapshot *snapshot)
{
	const struct port *best = NULL;

	for_each_port(port, snapshot)
		if (neighbour_is_askable(snapshot, port) && (!best || port->state > best->state))
			best = port;
	return best;
}

static int start_at_named(struct patrol *patrol, const char *name, struct error *error)
{
	const struct snapshot *snapshot = patrol->check->snapshot;
	const char *colon = strchrnul(name, ':');
	int64_t number = *colon ? text_number(colon + 1, 10) : 0;

	if (colon == name || strchr(name, '/') || number < 0 || number > UINT8_MAX)
		return error_set(error, "\"%.80s\" is not a device or a port such as mlx5_0:1", name);
	text_format(patrol->start.device, NAME_SIZE, "%.*s", (int)(colon - name), name);
	patrol->start.port = (unsigned)number;
	for_each_port(port, snapshot) {
		const struct adapter *adapter = snapshot_adapter_of(snapshot, port);

		if (!snapshot_name_covers(name, port->name))
			continue;
		if (adapter->family == FAMILY_OMNI_PATH || (*colon && port->layer > LAYER_INFINIBAND))
			return error_set(error, "%s is not an InfiniBand port", port->name);
		text_copy(patrol->start.device, NAME_SIZE, adapter->name);
	}
	return 0;
}

int patrol_open(struct patrol *patrol, const struct check *check, const char *port, struct error *error)
{
	const struct port *best = best_port(check->snapshot);

	*patrol = (struct patrol){ .check = check, .start.is_a_guess = !port };
	if (!check->config.mads)
		return error_set(error, "the config says Mads=no, and a sweep is made of them");
	if (port)
		return start_at_named(patrol, port, error);
	if (!best && check->snapshot->port_count > 0)
		return error_set(error, "this node has no InfiniBand port that is up");
	if (best) {
		text_copy(patrol->start.device, NAME_SIZE, snapshot_adapter_of(check->snapshot, best)->name);
		patrol->start.port = best->number;
	}
	return 0;
}

void patrol_close(struct patrol *patrol)
{
	free(patrol->triage.faults);
	subnet_free(patrol->before);
	subnet_free(patrol->subnet);
}

int patrol_load_config(const struct patrol *patrol, const char *host, struct config *config, struct error *error)
{
	config_init(config);
	return config_load(config, patrol->check->options.config, host, error);
}

/* A config only moves what the defaults have found, so it is loaded for bad links alone. */
static int judge_link(struct patrol *patrol, const struct subnet_port *port, struct error *error)
{
	struct triage *triage = &patrol->triage;
	struct fault *fault = &triage->faults[triage->fault_count];
	struct config config;

	config_init(&config);
	if (!triage_judge_link(triage, port, &config, fault))
		return 0;
	int result = patrol_load_config(patrol, triage_host(fault), &config, error);
	triage->fault_count += triage_judge_link(triage, port, &config, fault);
	config_free(&config);
	return result;
}

int patrol_run(struct patrol *patrol, struct error *error)
{
	free(patrol->triage.faults);
	subnet_free(patrol->subnet);
	struct subnet *subnet = patrol->subnet = subnet_new();

	patrol->triage = (struct triage){ .subnet = subnet, .before = patrol->before };
	if (!subnet)
		return error_set(error, "out of memory");
	sweep_run(&patrol->start, subnet);
	if (subnet->trouble[0])
		return error_set(error, "%s", subnet->trouble);

	patrol->triage.faults = calloc(subnet->port_count, sizeof(struct fault));
	if (!patrol->triage.faults)
		return error_set(error, "out of memory");
	for (unsigned i = 0; i < subnet->port_count; i++)
		if (judge_link(patrol, &subnet->ports[i], error) < 0)
			return -1;
	triage_conclude(&patrol->triage, &patrol->check->config);
	return 0;
}

void patrol_start_watch(struct patrol *patrol)
{
	subnet_free(patrol->before);
	patrol->before = patrol->subnet;
	patrol->subnet = NULL;
}
