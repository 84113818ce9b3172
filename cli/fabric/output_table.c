#include <inttypes.h>

#include "cli/fabric/fabric.h"
#include "cli/view/wording.h"

const char *const fabric_changes[] = {
	[CHANGE_MISSING_SWITCH] = "missing-switch",
	[CHANGE_MISSING_LINK] = "missing-link",
	[CHANGE_SWAPPED] = "swapped",
	[CHANGE_MOVED] = "moved",
	[CHANGE_STRANGER] = "stranger",
	[CHANGE_REPLACED_SWITCH] = "replaced-switch",
	[CHANGE_NEW_LINK] = "new-link",
};

bool fabric_tally_has_errors(const struct subnet_port *port)
{
	for (int counter = 0; counter < COUNTER_COUNT; counter++)
		if (port->counters[counter] > 0)
			return true;
	return false;
}

static void count_port(struct tally *tally, const struct subnet *subnet, const struct subnet_port *port)
{
	if (subnet->sm_lid && port->info.lid == subnet->sm_lid)
		tally->sm = port->node;
	else
		tally->standbys += port->info.is_sm;
	if (port->number == 0)
		return;
	tally->links += subnet_stands_for_link(port);
	tally->empty_ports += port->info.state == STATE_DOWN && subnet_is_switch(port->node);
	tally->active_ports += port->info.state == STATE_ACTIVE;
	tally->read_ports += port->has_counters;
	tally->ports_with_errors += fabric_tally_has_errors(port);
}

struct tally fabric_tally(const struct sweep_verdict *verdict)
{
	const struct subnet *subnet = verdict->subnet;
	struct tally tally = { .watched = verdict->before ? subnet->taken - verdict->before->taken : 0 };

	for_each_in(node, subnet->nodes, subnet->node_count) {
		tally.adapters += node->info.kind == NODE_ADAPTER;
		tally.switches += subnet_is_switch(node);
	}
	for_each_in(port, subnet->ports, subnet->port_count)
		count_port(&tally, subnet, port);
	for_each_in(fault, verdict->faults, verdict->fault_count) {
		tally.bad_links += fault->severity > SEVERITY_INFO && !fault->change;
		tally.changes += fault->severity > SEVERITY_INFO && fault->change;
	}
	return tally;
}

#define MOST_NAMED_HOSTS 8

static void print_sm(const struct sweep_verdict *verdict, const struct tally *tally, FILE *out)
{
	const struct subnet *subnet = verdict->subnet;

	fputs("Subnet manager  ", out);
	if (subnet->sm == TEST_PASSED) {
		fprintf(out, "answers at LID %u", subnet->sm_lid);
	} else {
		paint_severity(out, MAX(verdict->sm.severity, SEVERITY_INFO), code_table[CODE_NO_SM].name);
		fprintf(out, ": %s %s", subnet->local_port, verdict->sm.message);
	}
	if (tally->sm)
		fprintf(out, " (%s)", tally->sm->name);
	if (tally->standbys)
		fprintf(out, "; %s %s running", wording_count(tally->standbys, "other").text,
			tally->standbys == 1 ? "is" : "are");
	fputc('\n', out);
}

static void print_counts(const struct sweep_verdict *verdict, const struct tally *tally, FILE *out)
{
	fprintf(out, "Nodes           %s with %s, %s\n", wording_count(verdict->subnet->host_count, "host").text,
		wording_count(tally->adapters, "adapter").text, wording_count(tally->switches, "switch").text);
	fprintf(out, "Links           %u up, %s without one\n", tally->links,
		wording_count(tally->empty_ports, "switch port").text);
	fprintf(out, "Counters        read on %u of %s, above zero on %u%s\n", tally->read_ports,
		wording_count(tally->active_ports, "ACTIVE port").text, tally->ports_with_errors,
		tally->ports_with_errors && !verdict->before ? "; --watch 5m tells whether they rise" : "");
}

static void print_cabling(const struct cabling_summary *cabling, FILE *out)
{
	fprintf(out, "Cabling         %u of the file's %s in place", cabling->kept_links,
		wording_count(cabling->links, "link").text);
	if (cabling->new_links)
		fprintf(out, ", %u new", cabling->new_links);
	for (size_t i = 0; i < MIN(cabling->off_host_count, MOST_NAMED_HOSTS); i++)
		fprintf(out, "%s%s", i == 0 ? "\nHosts off       " : ", ", cabling->off_hosts[i]);
	if (cabling->off_host_count > MOST_NAMED_HOSTS)
		fprintf(out, " and %zu more; --json names all", cabling->off_host_count - MOST_NAMED_HOSTS);
	fputc('\n', out);
}

static void print_faults(const struct sweep_verdict *verdict, FILE *out)
{
	int first = (int)strlen("HOST OR SWITCH"), second = (int)strlen("SWITCH");
	char line[3 * sizeof(struct end_name)];

	for_each_in(fault, verdict->faults, verdict->fault_count) {
		first = MAX(first, (int)strlen(subnet_name_end(fault->peer).text));
		second = MAX(second, (int)strlen(fault->port->node->name));
	}
	text_format(line, sizeof(line), "%-*s  %-*s  PORT  FINDING", first, "HOST OR SWITCH", second, "SWITCH");
	fputc('\n', out);
	paint_bold(out, line);
	fputc('\n', out);
	for_each_in(fault, verdict->faults, verdict->fault_count) {
		unsigned number = fault->port->number;

		fprintf(out, "%-*s  %-*s  ", first, number ? subnet_name_end(fault->peer).text : "-", second,
			fault->port->node->name);
		fprintf(out, number ? "%4u  " : "   -  ", number);
		paint_finding(out, fault->severity, fault->code);
		fprintf(out, ": %s%s%s\n", fault->message, fault->action[0] ? "; " : "", fault->action);
	}
}

static void print_rises(const struct sweep_verdict *verdict, int64_t watched, FILE *out)
{
	bool any = false;

	for_each_in(port, verdict->subnet->ports, verdict->subnet->port_count) {
		char rises[COUNTER_COUNT * LABEL_SIZE] = "";

		for (int counter = 0; counter < COUNTER_COUNT; counter++) {
			int64_t rise = subnet_rise(verdict->before, port, counter);

			if (rise)
				text_append(rises, sizeof(rises), ", %s +%" PRId64, link_counters[counter].noun,
					    rise);
		}
		if (!rises[0])
			continue;
		if (!any)
			fprintf(out, "\nCounters that rose in %s:\n", text_span(watched).text);
		any = true;
		fprintf(out, "  %s, from %s:%s\n", subnet_name_end(port).text, subnet_name_end(port->peer).text,
			rises + 1);
	}
	if (!any)
		fprintf(out, "\nNo counter rose in %s.\n", text_span(watched).text);
	else if (watched < SHORTEST_ERROR_SPAN)
		fprintf(out, "Errors come in bursts, so it takes --watch %s to judge them.\n",
			text_span(SHORTEST_ERROR_SPAN).text);
}

void fabric_table_print(const struct sweep_verdict *verdict, FILE *out)
{
	struct tally tally = fabric_tally(verdict);

	print_sm(verdict, &tally, out);
	print_counts(verdict, &tally, out);
	if (verdict->cabling.links)
		print_cabling(&verdict->cabling, out);
	if (verdict->fault_count > 0)
		print_faults(verdict, out);
	if (verdict->before)
		print_rises(verdict, tally.watched, out);
	fprintf(out, "\nsubnet of %s: ", verdict->subnet->local_port);
	paint_verdict(out, verdict->severity);
	if (tally.bad_links)
		fprintf(out, " (%s%s", wording_count(tally.bad_links, "bad link").text, tally.changes ? ", " : ")");
	if (tally.changes)
		fprintf(out, "%s%s)", tally.bad_links ? "" : " (",
			wording_count(tally.changes, "cabling fault").text);
	fputc('\n', out);
}
