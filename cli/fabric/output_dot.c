#include <inttypes.h>

#include "cli/fabric/fabric.h"
#include "cli/view/wording.h"

/* Past this many, sound hosts are drawn as one box for each switch, lest they hide the bad ones. */
#define MOST_DRAWN_ADAPTERS 48

#define ID "n%016" PRIx64
#define ABSENT "penwidth=2, style=dotted" /* the look of what is only in the file */

struct picture {
	const struct subnet *subnet;
	FILE *out;
	bool hides_sound_hosts;
	bool is_bad[SUBNET_MAX_PORTS];
};

/* Graphviz also reads HTML's entities in a label, but a name has no semicolon to end one. */
static void print_text(const char *text, FILE *out)
{
	for (; *text; text++) {
		if (*text == '"' || *text == '\\')
			fputc('\\', out);
		fputc(*text, out);
	}
}

static void print_node(const struct subnet_node *node, bool bad, FILE *out)
{
	const char *look = bad ? ", color=red, fillcolor=mistyrose" : "";

	fprintf(out, "\t" ID " [label=\"", node->info.guid);
	print_text(node->name, out);
	fprintf(out, "\"%s];\n", subnet_is_switch(node) ? ", style=filled, fillcolor=lightsteelblue1" : look);
}

static bool is_sound(const struct picture *picture, const struct subnet_port *port)
{
	return port->peer && subnet_stands_for_link(port) && !picture->is_bad[port - picture->subnet->ports];
}

/*
 * The cables between two nodes are one line. Returns their count, or 0 for all but the first. With a picture, only
 * the sound ones count.
 */
static unsigned bundle_size(const struct picture *picture, const struct subnet_port *port)
{
	const struct subnet_node *node = port->node;
	unsigned count = 0;

	for_each_in(other, node->ports, node->info.port_count + 1) {
		if (!other->peer || other->peer->node != port->peer->node || (picture && !is_sound(picture, other)))
			continue;
		if (other < port)
			return 0;
		count++;
	}
	return count;
}

static void print_missing_switch(const struct subnet_node *node, FILE *out)
{
	unsigned hosts = 0;

	for_each_in(port, node->ports, node->info.port_count + 1) {
		const struct subnet_node *far = port->peer ? port->peer->node : NULL;
		bool is_drawn = far && subnet_is_switch(far) && (far->match || subnet_stands_for_link(port));
		unsigned cables = is_drawn ? bundle_size(NULL, port) : 0;

		hosts += far && far->info.kind == NODE_ADAPTER;
		if (cables > 0)
			fprintf(out, "\t" ID " -- " ID " [color=red, fontcolor=red, " ABSENT ", label=\"%s\"];\n",
				(far->match ? far->match : far)->info.guid, node->info.guid,
				wording_count(cables, "cable").text);
	}
	fprintf(out, "\t" ID " [color=red, fontcolor=red, " ABSENT ", label=\"", node->info.guid);
	print_text(node->name, out);
	fputs("\\nmissing", out);
	if (hosts)
		fprintf(out, ", with %s", wording_count(hosts, "host link").text);
	fputs("\"];\n", out);
}

static void print_fault(const struct fault *fault, FILE *out)
{
	const struct subnet_port *port = fault->port, *peer = fault->peer;
	char peer_id[NAME_SIZE];

	if (peer) {
		text_format(peer_id, sizeof(peer_id), ID, peer->node->info.guid);
		print_node(peer->node, true, out);
	} else {
		text_format(peer_id, sizeof(peer_id), ID "_%u", port->node->info.guid, port->number);
		fprintf(out, "\t%s [label=\"?\", color=red, fillcolor=mistyrose];\n", peer_id);
	}
	fprintf(out, "\t" ID " -- %s [color=red, fontcolor=red, %s, label=\"port %u", port->node->info.guid,
		peer_id,
		fault->change == CHANGE_MISSING_LINK ? ABSENT
		: fault->severity == SEVERITY_FAIL   ? "penwidth=2"
						     : "penwidth=2, style=dashed",
		port->number);
	if (peer && subnet_is_switch(peer->node))
		fprintf(out, " to %u", peer->number);
	fprintf(out, ": %s", fault->change ? fabric_changes[fault->change] : code_table[fault->code].name);
	if (fault->code == CODE_NARROW || fault->code == CODE_SLOW)
		fprintf(out, ", %uX %s", fault->rate.lanes, link_speed_names[fault->rate.speed]);
	fputs("\"];\n", out);
	if (fault->expected_port && subnet_is_switch(fault->expected_port->node))
		fprintf(out, "\t" ID " -- %s [" ABSENT ", label=\"expected on port %u\"];\n",
			fault->expected_port->node->info.guid, peer_id, fault->expected_port->number);
}

/* A link that is up is then not drawn as sound too. */
static void print_bad(struct picture *picture, const struct fault *fault)
{
	const struct subnet_port *port = fault->port;

	if (fault->change == CHANGE_MISSING_SWITCH) {
		print_missing_switch(port->node, picture->out);
		return;
	}
	if (fault->change != CHANGE_MISSING_LINK && port->peer)
		picture->is_bad[(subnet_stands_for_link(port) ? port : port->peer) - picture->subnet->ports] = true;
	print_fault(fault, picture->out);
}

static void print_sound_links(const struct picture *picture, const struct subnet_node *node)
{
	unsigned hidden = 0;

	for_each_in(port, node->ports, node->info.port_count + 1) {
		if (!is_sound(picture, port))
			continue;
		if (picture->hides_sound_hosts && !subnet_is_switch(port->peer->node)) {
			hidden++;
			continue;
		}
		unsigned cables = bundle_size(picture, port);

		if (cables == 0)
			continue;
		fprintf(picture->out, "\t" ID " -- " ID, node->info.guid, port->peer->node->info.guid);
		fprintf(picture->out, cables > 1 ? " [label=\"%u cables\"];\n" : ";\n", cables);
	}
	if (hidden)
		fprintf(picture->out, "\t" ID " -- " ID "_rest;\n\t" ID "_rest [label=\"%s\"];\n", node->info.guid,
			node->info.guid, node->info.guid, wording_count(hidden, "sound host").text);
}

void fabric_dot_print(const struct sweep_verdict *verdict, FILE *out)
{
	const struct subnet *subnet = verdict->subnet;
	struct tally tally = fabric_tally(verdict);
	struct picture picture = { subnet, out, .hides_sound_hosts = tally.adapters > MOST_DRAWN_ADAPTERS };

	fputs("graph fabric {\n"
	      "\tgraph [rankdir=LR, nodesep=0.15, fontname=Helvetica, labelloc=t, label=\"subnet of ",
	      out);
	print_text(subnet->local_port, out);
	fprintf(out, ": %s%s\"];\n", code_verdict_name(verdict->severity),
		subnet->sm == TEST_PASSED ? "" : ", no subnet manager");
	fputs("\tnode [shape=box, style=\"filled,rounded\", fillcolor=white, height=0.3, fontname=Helvetica, "
	      "fontsize=11];\n"
	      "\tedge [color=gray60, fontcolor=gray40, fontname=Helvetica, fontsize=10];\n",
	      out);

	for_each_in(node, subnet->nodes, subnet->node_count)
		if (!picture.hides_sound_hosts || subnet_is_switch(node))
			print_node(node, false, out);
	for_each_in(fault, verdict->faults, tally.bad_links + tally.changes)
		print_bad(&picture, fault);
	for_each_in(node, subnet->nodes, subnet->node_count)
		print_sound_links(&picture, node);
	fputs("}\n", out);
}
