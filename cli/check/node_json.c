/*
 * srun cuts a line into pieces and mixes those of different nodes. So each finding and each port ends in a "node"
 * member, by which `init` sorts them again.
 */
#include "cli/check/output.h"

#include "cli/common/allocated.h"
#include "cli/common/json_out.h"

static void add_finding(struct json_object *item, const struct finding *finding, const char *node)
{
	json_out_text(item, "code", code_table[finding->code].name);
	json_out_text(item, "severity", code_severity_names[finding->severity]);
	json_out_text(item, "port", finding->subject);
	json_out_text(item, "message", finding->message);
	json_out_text(item, "node", node);
}

static void add_query(struct json_object *item, const struct port_query *query)
{
	static const char *const results[] = { NULL, "ok", "failed" };
	struct json_object *counters = query->has_counters ? allocated(json_object_new_object()) : NULL;

	for (int counter = 0; counters && counter < COUNTER_COUNT; counter++)
		json_out_count(counters, link_counters[counter].file, query->counters[counter]);
	json_out_text(item, "switch", query->remote.name);
	json_out_number(item, "switch_port", query->remote.port);
	json_object_object_add(item, "switch_counters", counters);
	json_out_number(item, "enabled_width", query->enabled_lanes);
	json_out_text(item, "sm", results[query->sm]);
	json_out_text(item, "loopback", results[query->loopback]);
}

static const char *ipoib_state(const struct ipoib *ipoib)
{
	if (!ipoib->is_read)
		return NULL;
	return ipoib->up[0] ? "up" : ipoib->down[0] ? "down" : "none";
}

static void add_port(struct json_object *item, const struct port *port, const struct adapter *adapter, enum use use)
{
	static const char *const roles[] = { "judged",	"excluded", "nvlink",  "ignored",
					     "virtual", "iwarp",    "no-rail", "not-given" };
	static const char *const uses[] = { "none", "good", "spare", "failing", "harmful" };
	struct phrase model = text_phrase("%04x:%04x", adapter->model >> 16, adapter->model & 0xffff);

	json_out_text(item, "name", port->name);
	json_out_text(item, "role", roles[port->role]);
	json_out_text(item, "use", uses[use]);
	json_out_text(item, "link_layer", port->layer ? link_layer_names[port->layer] : NULL);
	json_out_text(item, "state", port->state ? link_state_names[port->state] : NULL);
	json_out_gbps(item, "rate", port->rate.mbps);
	json_out_number(item, "width", port->rate.lanes);
	json_out_text(item, "speed", port->rate.speed ? link_speed_names[port->rate.speed] : NULL);
	json_out_text(item, "pci", adapter->pci);
	json_out_text(item, "model", adapter->model ? model.text : NULL);
	json_out_text(item, "board", adapter->board);
	json_out_text(item, "firmware", adapter->firmware);
	json_out_text(item, "guid", port->guid);
	json_out_text(item, "netdev", port->netdev);
	json_out_text(item, "ipoib", ipoib_state(&port->ipoib));
	json_out_number(item, "mtu", port->mtu);
	json_out_text(item, "subnet", port->subnet);
	json_out_text(item, "pkeys", port->pkeys);
	json_out_flag(item, "excluded", port->is_excluded);
	json_out_flag(item, "needs_name", port->needs_name);
}

void node_json_print(const struct check_result *checked, FILE *out)
{
	const struct snapshot *snapshot = checked->snapshot;
	enum transport transport = checked->steering->transport;
	struct json_object *root = json_out_start();
	char reason[REASON_SIZE] = "";

	if (checked->verdict->severity == SEVERITY_FAIL)
		reason_compose(reason, checked->record->summary,
			       verdict_has(checked->verdict, CODE_ERRORS, SEVERITY_FAIL) ? RESUME_BY_HAND_ERRORS
											 : RESUME_WHEN_CLEAN);
	json_out_text(root, "node", checked->record->node);
	json_out_text(root, "host", strcmp(checked->host, checked->record->node) == 0 ? NULL : checked->host);
	json_out_text(root, "verdict", code_verdict_name(checked->verdict->severity));
	json_out_text(root, "reason", reason);
	struct json_object *exclude = json_out_array(root, "exclude");
	json_out_text(root, "transport", transport == TRANSPORT_NONE ? NULL : config_transport_names[transport]);
	struct json_object *findings = json_out_array(root, "findings");
	struct json_object *ports = json_out_array(root, "ports");

	for_each_finding(finding, checked->verdict)
		add_finding(json_out_item(findings), finding, checked->record->node);
	for (unsigned i = 0; i < snapshot->port_count; i++) {
		const struct port *port = &snapshot->ports[i];
		struct json_object *item = json_out_item(ports);

		add_port(item, port, snapshot_adapter_of(snapshot, port), checked->verdict->uses[i]);
		add_query(item, &checked->verdict->queries[i]);
		json_out_text(item, "node", checked->record->node);
		if (checked->steering->avoid[i])
			json_object_array_add(exclude, allocated(json_object_new_string(port->name)));
	}
	json_out_finish(root, out);
}
