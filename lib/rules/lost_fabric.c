/* Whether a failing node has lost its fabric, as opposed to never having had what the config asks for. */
#include "rules/rules.h"

#define LATELY (7 * DAY)

/* A history of release 0.2.0 or earlier has only the time of the port's best rate. */
static bool worked_lately(const struct history *history, const struct port_memory *port)
{
	int64_t worked_at = port ? MAX(port->active_at, port->best_at) : 0;

	return worked_at && history->lifetime.now - worked_at <= LATELY;
}

static bool has_lost_an_adapter(const struct history *history, const struct config *config)
{
	for_each_in(adapter, history->adapters, history->adapter_count)
		for_each_in(port, adapter->ports, adapter->port_count)
			if (adapter->gone && worked_lately(history, port) &&
			    !config_leaves_out(config, adapter->name))
				return true;
	return false;
}

static bool is_lost_port(const struct finding *finding, const struct snapshot *snapshot,
			 const struct history *history, const struct config *config)
{
	if (finding->code == CODE_ABSENT)
		return has_lost_an_adapter(history, config);
	return (finding->code == CODE_DOWN || finding->code == CODE_INIT) && finding->port &&
	       worked_lately(history, history_of_port(history, snapshot, finding->port));
}

const struct finding *rules_lost_fabric(const struct snapshot *snapshot, const struct history *history,
					const struct config *config, const struct verdict *verdict)
{
	/* Under Ports=, a port fails only if the node has too few, so a working port does not clear it. */
	if (config->expectation_count == 0 && verdict_has_working_port(verdict, snapshot))
		return NULL;
	for_each_finding(finding, verdict)
		if (finding->severity == SEVERITY_FAIL && is_lost_port(finding, snapshot, history, config))
			return finding;
	return NULL;
}
