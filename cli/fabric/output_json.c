#include <inttypes.h>

#include "cli/common/allocated.h"
#include "cli/common/json_out.h"
#include "cli/fabric/fabric.h"

/* Adds KEY, KEY_guid and KEY_port. */
static void add_end(struct json_object *item, const char *key, const struct subnet_port *port)
{
	json_out_text(item, key, port ? port->node->name : NULL);
	json_out_text(item, text_phrase("%s_guid", key).text,
		      port ? text_phrase("0x%016" PRIx64, port->node->info.guid).text : NULL);
	json_out_number(item, text_phrase("%s_port", key).text, port ? port->number : 0);
}

static void add_links(struct json_object *links, const struct subnet_node *node)
{
	for_each_in(port, node->ports + 1, node->info.port_count) {
		if (!port->peer)
			continue;
		struct json_object *link = json_out_item(links);

		add_end(link, "node", port->peer);
		json_out_number(link, "switch_port", port->number);
	}
}

static void add_cabling(struct json_object *item, const struct cabling_summary *cabling)
{
	json_out_count(item, "links", cabling->links);
	json_out_count(item, "in_place", cabling->kept_links);
	json_out_count(item, "new", cabling->new_links);
	struct json_object *hosts = json_out_array(item, "hosts_off");

	for (size_t i = 0; i < cabling->off_host_count; i++)
		json_object_array_add(hosts, allocated(json_object_new_string(cabling->off_hosts[i])));
}

static void add_fault(struct json_object *item, const struct fault *fault)
{
	json_out_text(item, "code", code_table[fault->code].name);
	json_out_text(item, "severity", code_severity_names[fault->severity]);
	json_out_text(item, "message", fault->message);
	json_out_text(item, "host", sweep_host(fault));
	add_end(item, "node", fault->peer);
	add_end(item, "switch", fault->port);
	json_out_text(item, "state", fault->state ? link_state_names[fault->state] : NULL);
	json_out_gbps(item, "rate", fault->rate.mbps);
	json_out_number(item, "width", fault->rate.lanes);
	json_out_text(item, "speed", fault->rate.speed ? link_speed_names[fault->rate.speed] : NULL);
	json_out_text(item, "drain", fault->action);
	if (!fault->change)
		return;
	json_out_text(item, "change", fabric_changes[fault->change]);
	add_end(item, "expected_node", fault->expected_peer);
	add_end(item, "expected_switch", fault->expected_port);
	if (fault->change == CHANGE_MISSING_SWITCH)
		add_links(json_out_array(item, "links"), fault->port->node);
}

static void add_counters(struct json_object *item, const struct sweep_verdict *verdict,
			 const struct subnet_port *port)
{
	add_end(item, "node", port);
	add_end(item, "peer", port->peer);
	struct json_object *totals = json_out_object(item, "totals"), *rose = json_out_object(item, "rose");

	for (int counter = 0; counter < COUNTER_COUNT; counter++) {
		int64_t rise = subnet_rise(verdict->before, port, counter);

		if (port->counters[counter])
			json_out_count(totals, link_counters[counter].file, port->counters[counter]);
		if (rise)
			json_out_count(rose, link_counters[counter].file, rise);
	}
}

static void add_sm(struct json_object *item, const struct subnet *subnet, const struct tally *tally)
{
	json_out_flag(item, "answers", subnet->sm == TEST_PASSED);
	json_out_number(item, "lid", subnet->sm_lid);
	json_out_text(item, "node", tally->sm ? tally->sm->name : NULL);
	json_out_count(item, "others", tally->standbys);
}

void fabric_json_print(const struct sweep_verdict *verdict, FILE *out)
{
	const struct subnet *subnet = verdict->subnet;
	struct tally tally = fabric_tally(verdict);
	struct json_object *root = json_out_start();

	json_out_text(root, "port", subnet->local_port);
	json_out_text(root, "verdict", code_verdict_name(verdict->severity));
	add_sm(json_out_object(root, "sm"), subnet, &tally);
	json_out_count(root, "hosts", subnet->host_count);
	json_out_count(root, "adapters", tally.adapters);
	json_out_count(root, "switches", tally.switches);
	json_out_count(root, "links", tally.links);
	json_out_count(root, "empty_ports", tally.empty_ports);
	json_out_count(root, "unread_ports", tally.active_ports - tally.read_ports);
	json_out_number(root, "watched_ms", tally.watched);
	if (verdict->cabling.links)
		add_cabling(json_out_object(root, "cabling"), &verdict->cabling);
	struct json_object *findings = json_out_array(root, "findings");
	struct json_object *counters = json_out_array(root, "counters");

	for_each_in(fault, verdict->faults, verdict->fault_count)
		add_fault(json_out_item(findings), fault);
	for_each_in(port, subnet->ports, subnet->port_count)
		if (fabric_tally_has_errors(port))
			add_counters(json_out_item(counters), verdict, port);
	json_out_finish(root, out);
}
