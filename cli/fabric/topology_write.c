/* Scripts and simulators read this format, so it follows ibnetdiscover down to the blanks. */
#include "cli/fabric/subnet.h"

#include <inttypes.h>
#include <time.h>

static const struct {
	const char *word, *guid_key;
	char letter;
} kinds[] = {
	[NODE_ADAPTER] = { "Ca", "caguid", 'H' },
	[NODE_SWITCH] = { "Switch", "switchguid", 'S' },
	[NODE_ROUTER] = { "Rt", "rtguid", 'R' },
	[NODE_OTHER] = { "Ca", "caguid", 'H' },
};

static void write_id(const struct subnet_node *node, FILE *out)
{
	fprintf(out, "\"%c-%016" PRIx64 "\"", kinds[node->info.kind].letter, node->info.guid);
}

static void write_description(const struct subnet_node *node, FILE *out)
{
	fputc('"', out);
	for (const char *letter = node->description; *letter; letter++)
		fputc(*letter >= ' ' && *letter <= '~' ? *letter : ' ', out);
	fputc('"', out);
}

static void write_link(const struct subnet_port *port, FILE *out)
{
	const struct subnet_port *peer = port->peer;
	bool from_switch = subnet_is_switch(port->node);

	fprintf(out, "[%u]", port->number);
	if (!from_switch)
		fprintf(out, "(%" PRIx64 ") ", port->guid);
	fputc('\t', out);
	write_id(peer->node, out);
	fprintf(out, "[%u]", peer->number);
	if (!subnet_is_switch(peer->node))
		fprintf(out, "%s(%" PRIx64 ") ", from_switch ? "" : " ", peer->guid);
	fputs("\t\t# ", out);
	if (!from_switch)
		fprintf(out, "lid %u lmc %u ", port->info.lid, port->info.lmc);
	write_description(peer->node, out);
	if (port->info.rate.lanes)
		fprintf(out, " lid %u %ux%s\n", peer->info.lid, port->info.rate.lanes,
			link_speed_names[port->info.rate.speed]);
	else
		fprintf(out, " lid %u %s\n", peer->info.lid, "?????");
}

static void write_node(const struct subnet_node *node, FILE *out)
{
	const struct node_info *info = &node->info;

	fprintf(out, "\nvendid=0x%x\ndevid=0x%x\n", info->vendor_id, info->device_id);
	if (info->system_guid)
		fprintf(out, "sysimgguid=0x%" PRIx64 "\n", info->system_guid);
	fprintf(out, "%s=0x%" PRIx64, kinds[info->kind].guid_key, info->guid);
	if (subnet_is_switch(node))
		fprintf(out, "(%" PRIx64 ")", info->entry_guid);
	fprintf(out, "\n%s\t%u ", kinds[info->kind].word, info->port_count);
	write_id(node, out);
	fputs("\t\t# ", out);
	write_description(node, out);
	if (subnet_is_switch(node))
		fprintf(out, " %s port 0 lid %u lmc %u", node->has_enhanced_port_0 ? "enhanced" : "base",
			node->ports[0].info.lid, node->ports[0].info.lmc);
	fputc('\n', out);
	for (unsigned number = 1; number <= info->port_count; number++)
		if (node->ports[number].peer)
			write_link(&node->ports[number], out);
}

void topology_write(const struct subnet *subnet, FILE *out)
{
	const struct subnet_node *own = subnet->nodes;
	time_t now = time(NULL);
	char date[NAME_SIZE] = "\n";

	ctime_r(&now, date);
	fprintf(out,
		"#\n# Topology file: generated on %s#\n# Initiated from node %016" PRIx64 " port %016" PRIx64 "\n",
		date, own->info.guid, own->info.entry_guid);
	for_each_in(node, subnet->nodes, subnet->node_count)
		if (subnet_is_switch(node))
			write_node(node, out);
	for_each_in(node, subnet->nodes, subnet->node_count)
		if (!subnet_is_switch(node))
			write_node(node, out);
}
