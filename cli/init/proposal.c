/* Prints the lines for each group of nodes that get the same ones, with comments on the nodes that stand out. */
#include "cli/init/init.h"

#include "cli/common/allocated.h"
#include "cli/explain/advice.h"
#include "cli/view/wording.h"

#define REMARK(node, ...) text_append((node)->remark, sizeof((node)->remark), __VA_ARGS__)

struct printer {
	FILE *out;
	const char **names; /* room for all the nodes' */
	char *list;
};

/* The hostlist lasts until the next call. */
static const char *list_nodes(struct printer *printer, struct init_node **nodes, size_t count)
{
	for (size_t i = 0; i < count; i++)
		printer->names[i] = nodes[i]->name;
	free(printer->list);
	printer->list = node_list_format(printer->names, count);
	return printer->list;
}

static int compare_remarks(const void *one, const void *other)
{
	return strcmp((*(struct init_node *const *)other)->remark, (*(struct init_node *const *)one)->remark);
}

/*
 * Prints each remark once with its nodes, and clears it; given advice, as a line that is commented out. Each other
 * comment ends with a full stop, lest a device's last backslash continue the line.
 */
static void print_remarks(struct printer *printer, struct node_set group, const char *advice)
{
	qsort(group.nodes, group.count, sizeof(struct init_node *), compare_remarks);
	if (advice && group.nodes[0]->remark[0])
		fprintf(printer->out, "# %s.\n", advice);
	for (size_t at = 0, count; at < group.count && group.nodes[at]->remark[0]; at += count) {
		count = RUN_LENGTH(group.nodes, at, group.count, compare_remarks);
		fprintf(printer->out, advice ? "#NodeName=%s %s\n" : "#   %s: %s.\n",
			list_nodes(printer, group.nodes + at, count), group.nodes[at]->remark);
	}
	for_each_in(node, group.nodes, group.count)
		(*node)->remark[0] = '\0';
}

static void remark_on_ports(struct init_node *node)
{
	if (node->codes[0])
		REMARK(node, "verdict %s (%s); run \"ib-check explain\" there%s", node->verdict, node->codes,
		       node->better ? "; " : "");
	if (node->better == node->standard)
		REMARK(node, "WILL FAIL, with %s; repair, or give other lines if that is meant", node->summary);
	else if (node->better)
		REMARK(node, "less than the similar %s, which has %s; make sure that is meant", node->better->name,
		       node->better->summary);
}

/* Storage has fewer ports than the rails, so it may be on a line that counts under half of them. */
static bool may_be_storage(const struct init_node *node, const struct init_port *port)
{
	size_t alike = 0, all = 0;

	for_each_in(other, node->ports, node->expected) {
		all += other->part == PART_COUNTED;
		alike += other->part == PART_COUNTED && other->layer == port->layer && other->mbps == port->mbps;
	}
	return 2 * alike < all && !node->will_fail;
}

/* The line has no LinkLayer=, which would let jobs onto the other ports of that layer. */
static void offer_line(struct init_node *node, enum part part)
{
	char names[sizeof(node->remark) / 3] = "";
	int64_t least = INT64_MAX;

	/* Beside other ports, an iWARP device is an onboard one that nobody asked for. */
	if (node->is_unchecked || (part == PART_IWARP && node->standard->expected > 0))
		return;
	for_each_in(port, node->ports, node->port_count) {
		if (port->part != part || (part == PART_ETHERNET && !port->is_usable) ||
		    (part == PART_COUNTED && !may_be_storage(node, port)))
			continue;
		if (!advice_is_plain(port->name) ||
		    !text_append(names, sizeof(names), "%s%s", names[0] ? "," : "", port->name))
			return;
		least = MIN(least, port->mbps_now);
	}
	if (!names[0])
		return;
	REMARK(node, "Ports=%s", names);
	if (least > 0)
		REMARK(node, " Rate=%g", (double)least / 1000);
	if (part != PART_IWARP)
		REMARK(node, " Exclude=%s", names);
}

static void print_group(struct printer *printer, struct node_set group)
{
	static const char *const offers[] = {
		[PART_COUNTED] = "Required, but not for MPI: if these are for storage, use this in place of the "
				 "line that counts them",
		[PART_ETHERNET] = "Required, but not for MPI: if these are for storage, add this",
		[PART_EXCLUDED] = "Required, but not for MPI: if the node is of no use without these excluded "
				  "ports, add this",
		[PART_IWARP] = "iWARP ports count only by name: if jobs need these, add this",
	};
	const struct init_node *standard = group.nodes[0]->standard;

	fprintf(printer->out, "\n# %s with %s", wording_count(group.count, "node").text, standard->summary);
	if (!standard->lines[0])
		fprintf(printer->out, ", so nothing is expected of %s",
			list_nodes(printer, group.nodes, group.count));
	fputs(".\n", printer->out);
	for_each_in(node, group.nodes, group.count)
		remark_on_ports(*node);
	print_remarks(printer, group, NULL);
	for (enum trait trait = TRAIT_BOARD; trait < TRAIT_COUNT; trait++) {
		init_differences_remark(group, trait);
		print_remarks(printer, group, NULL);
	}
	for_each_in(node, group.nodes, group.count)
		for_each_in(port, (*node)->ports, (*node)->port_count)
			if (port->part == PART_ETHERNET && !(*node)->remark[0] &&
			    strstr(standard->lines, "LinkLayer="))
				REMARK(*node,
				       "also Ethernet, which is not required; LinkLayer= steers jobs around it");
	print_remarks(printer, group, NULL);

	const char *list = list_nodes(printer, group.nodes, group.count);
	for (const char *line = standard->lines, *end; (end = strchr(line, '\n')); line = end + 1)
		fprintf(printer->out, "NodeName=%s %.*s\n", list, (int)(end - line), line);
	for (enum part part = PART_COUNTED; part <= PART_IWARP; part++) {
		if (!offers[part])
			continue;
		for_each_in(node, group.nodes, group.count)
			offer_line(*node, part);
		print_remarks(printer, group, offers[part]);
	}
}

static void print_forecast(struct printer *printer, struct node_set all)
{
	fprintf(printer->out, "# From \"ib-check init\" on %s. A node that falls short of its lines is drained.\n",
		wording_count(all.count, "node").text);
	size_t count = 0;

	for_each_in(node, all.nodes, all.count) {
		struct init_node *failing = *node;

		if (failing->will_fail) {
			*node = all.nodes[count];
			all.nodes[count++] = failing;
		}
	}
	fprintf(printer->out, "# These lines would drain %s.\n",
		count ? list_nodes(printer, all.nodes, count) : "no node");
}

/* The most and the fastest ports first. */
static int compare_groups(const void *one, const void *other)
{
	const struct init_node *a = (*(struct init_node *const *)one)->standard;
	const struct init_node *b = (*(struct init_node *const *)other)->standard;
	int order = strverscmp(b->lines, a->lines);

	return order ? order : strcmp(a->summary, b->summary);
}

void init_proposal_print(struct node_set all, FILE *out)
{
	struct printer printer = { .out = out, .names = allocated(calloc(all.count, sizeof(*printer.names))) };

	print_forecast(&printer, all);
	qsort(all.nodes, all.count, sizeof(struct init_node *), compare_groups);
	for_each_run(at, count, all.nodes, all.count, compare_groups)
		print_group(&printer, (struct node_set){ all.nodes + at, count });
	free(printer.list);
	free(printer.names);
}
