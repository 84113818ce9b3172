
#include <inttypes.h>
#include <string.h>

#include "cli/fabric/fabric.h"
#include "rules/thresholds.h"
#include "util/macros.h"

#define MOST_NAMED_HOSTS 8

static struct phrase counted(unsigned count, const char *one, const char *many)
{
	struct phrase phrase;

	text_format(phrase.text, sizeof(phrase.text), "%u %s", count, count == 1 ? one : many);
	return phrase;
}

static void print_sm(const struct sweep_verdict *verdict, const struct tally *tally, const struct painter *painter)
{
	const struct subnet *subnet = verdict->subnet;

	fputs("Subnet manager  ", painter->out);
	if (subnet->sm == TEST_PASSED) {
		fprintf(painter->out, "answers at LID %u", subnet->sm_lid);
	} else {
		paint_severity(painter, MAX(verdict->sm_severity, SEVERITY_INFO), code_table[CODE_NO_SM].name);
		fprintf(painter->out, ": %s %s", subnet->local_port, verdict->sm_message);
	}
	if (tally->sm)
		fprintf(painter->out, " (%s)", tally->sm->name);
	if (tally->standbys)
		fprintf(painter->out, "; %s",
			counted(tally->standbys, "other is running", "others are running").text);
	fputc('\n', painter->out);
}

static void print_counts(const struct sweep_verdict *verdict, const struct tally *tally, FILE *out)
{
	fprintf(out, "Nodes           %s with %s, %s\n", counted(verdict->subnet->host_count, "host", "hosts").text,
		counted(tally->adapters, "adapter", "adapters").text,
		counted(tally->switches, "switch", "switches").text);
	fprintf(out, "Links           %u up, %s\n", tally->links,
		counted(tally->empty_ports, "switch port without one", "switch ports without one").text);
	fprintf(out, "Counters        read on %u of %s, above zero on %u%s\n", tally->read_ports,
		counted(tally->active_ports, "ACTIVE port", "ACTIVE ports").text, tally->ports_with_errors,
		tally->ports_with_errors && !verdict->before ? "; --watch 5m tells whether they rise" : "");
}

static void print_cabling(const struct cabling_summary *cabling, FILE *out)
{
	fprintf(out, "Cabling         %u of the file's %s in place", cabling->kept_links,
		counted(cabling->links, "link", "links").text);
	if (cabling->new_links)
		fprintf(out, ", %u new", cabling->new_links);
	for (size_t i = 0; i < MIN(cabling->off_host_count, MOST_NAMED_HOSTS); i++)
		fprintf(out, "%s%s", i == 0 ? "\nHosts off       " : ", ", cabling->off_hosts[i]);
	if (cabling->off_host_count > MOST_NAMED_HOSTS)
		fprintf(out, " and %zu more; --json names all", cabling->off_host_count - MOST_NAMED_HOSTS);
	fputc('\n', out);
}

static void print_faults(const struct sweep_verdict *verdict, const struct painter *painter)
{
	const struct fault *end = verdict->faults + verdict->fault_count;
	int first = (int)strlen("HOST OR SWITCH"), second = (int)strlen("SWITCH");
	char line[3 * sizeof(struct end_name)];

	for (const struct fault *fault = verdict->faults; fault < end; fault++) {
		first = MAX(first, (int)strlen(subnet_name_end(fault->peer).text));
		second = MAX(second, (int)strlen(fault->port->node->name));
	}
	text_format(line, sizeof(line), "%-*s  %-*s  PORT  FINDING", first, "HOST OR SWITCH", second, "SWITCH");
	fputc('\n', painter->out);
	paint_bold(painter, line);
	fputc('\n', painter->out);
	for (const struct fault *fault = verdict->faults; fault < end; fault++) {
		if (fault->port->number == 0)
			fprintf(painter->out, "%-*s  %-*s  %4s  ", first, "-", second, fault->port->node->name,
				"-");
		else
			fprintf(painter->out, "%-*s  %-*s  %4u  ", first, subnet_name_end(fault->peer).text, second,
				fault->port->node->name, fault->port->number);
		text_format(line, sizeof(line), "%s: %s", code_severity_name(fault->severity),
			    code_table[fault->code].name);
		paint_severity(painter, fault->severity, line);
		fprintf(painter->out, ": %s%s%s\n", fault->message, fault->action[0] ? "; " : "", fault->action);
	}
}

static void print_rise(const struct subnet_port *port, const int64_t rises[COUNTER_COUNT], FILE *out)
{
	const char *lead = ":";

	fprintf(out, "  %s, from %s", subnet_name_end(port).text, subnet_name_end(port->peer).text);
	for (int counter = 0; counter < COUNTER_COUNT; counter++) {
		if (rises[counter]) {
			fprintf(out, "%s %s +%" PRId64, lead, link_counters[counter].noun, rises[counter]);
			lead = ",";
		}
	}
	fputc('\n', out);
}

static void print_rises(const struct sweep_verdict *verdict, int64_t watched, FILE *out)
{
	int64_t rises[COUNTER_COUNT];
	bool any = false;

	for (unsigned i = 0; i < verdict->subnet->port_count; i++) {
		if (!fabric_tally_rises(verdict, &verdict->subnet->ports[i], rises))
			continue;
		if (!any)
			fprintf(out, "\nCounters that rose in %s:\n", text_span(watched).text);
		any = true;
		print_rise(&verdict->subnet->ports[i], rises, out);
	}
	if (!any)
		fprintf(out, "\nNo counter rose in %s.\n", text_span(watched).text);
	else if (watched < SHORTEST_ERROR_SPAN)
		fprintf(out, "Errors come in bursts, so it takes --watch %s to judge them.\n",
			text_span(SHORTEST_ERROR_SPAN).text);
}

void fabric_table_print(const struct sweep_verdict *verdict, const struct painter *painter)
{
	struct tally tally = fabric_tally(verdict);

	print_sm(verdict, &tally, painter);
	print_counts(verdict, &tally, painter->out);
	if (verdict->cabling.links)
		print_cabling(&verdict->cabling, painter->out);
	if (verdict->fault_count > 0)
		print_faults(verdict, painter);
	if (verdict->before)
		print_rises(verdict, tally.watched, painter->out);
	fprintf(painter->out, "\nsubnet of %s: ", verdict->subnet->local_port);
	paint_verdict(painter, verdict->severity);
	if (tally.bad_links)
		fprintf(painter->out, " (%s%s", counted(tally.bad_links, "bad link", "bad links").text,
			tally.changes ? ", " : ")");
	if (tally.changes)
		fprintf(painter->out, "%s%s)", tally.bad_links ? "" : " (",
			counted(tally.changes, "cabling fault", "cabling faults").text);
	fputc('\n', painter->out);
}
