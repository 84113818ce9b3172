#include "admin/inventory.h"

#include <stdlib.h>
#include <string.h>

#define REMARK_SIZE 512

struct member {
	const struct profile *node;
	char remark[REMARK_SIZE];
};

/* The nodes that get the same lines. */
struct group {
	struct member *members;
	size_t count;
	const struct profile *standard;
	const struct profile *typical; /* one with the commonest boards, and of those the commonest firmware */
	const char **names;	       /* room for all the members' */
	FILE *out;
	bool failed;
};

struct description {
	char text[256];
};

/* Writes what is odd about a node in one respect, or leaves the remark empty. */
typedef void remarker(const struct group *group, const struct profile *node, char *remark);

static struct description describe(const struct profile *node)
{
	struct description ports = { "" };
	struct rails need;

	for (unsigned at = 0; (need = profile_next_need(node, &at)).count > 0;) {
		bool named = need.layer == LAYER_INFINIBAND || need.layer == LAYER_ETHERNET;

		text_append(ports.text, sizeof(ports.text), "%s%u %s port%s at %s", ports.text[0] ? " and " : "",
			    need.count, named ? link_layer_name(need.layer) : "RDMA", need.count == 1 ? "" : "s",
			    need.mbps ? link_gbps(need.mbps).text : "a rate that a fault hides");
	}
	return ports.text[0] ? ports : (struct description){ "no RDMA port in use" };
}

static void remark_on_verdict(const struct group *group, const struct profile *node, char *remark)
{
	if (node->codes[0])
		text_format(remark, REMARK_SIZE, "verdict %s (%s); run \"ib-check explain\" there", node->verdict,
			    node->codes);
}

static void remark_on_ports(const struct group *group, const struct profile *node, char *remark)
{
	if (node->faulty || node->blind)
		return;
	if (profile_compare_needs(node, group->standard) != 0)
		text_format(remark, REMARK_SIZE, "WILL FAIL, with %s; repair, or give other lines if that is meant",
			    describe(node).text);
	else if (node->better)
		text_format(remark, REMARK_SIZE, "less than the similar %s, which has %s; make sure that is meant",
			    node->better->name, describe(node->better).text);
}

static void remark_on_cards(const struct group *group, const struct profile *node, char *remark)
{
	if (node->boards[0] && strcmp(node->boards, group->typical->boards) != 0)
		text_format(remark, REMARK_SIZE, "board %s%s%s", node->boards,
			    node->firmware[0] ? "; firmware " : "", node->firmware);
	else if (node->firmware[0] && strcmp(node->firmware, group->typical->firmware) != 0)
		text_format(remark, REMARK_SIZE, "firmware %s", node->firmware);
}

/* LinkLayer= would steer jobs around every port of a layer that it cannot name, such as EFA's. */
static bool names_layers(const struct profile *standard)
{
	for (unsigned i = 0; i < standard->rails_count; i++)
		if (standard->rails[i].layer == LAYER_OTHER)
			return false;
	return true;
}

static void remark_on_ethernet(const struct group *group, const struct profile *node, char *remark)
{
	if (node->has_ethernet && !group->standard->blind && names_layers(group->standard))
		text_copy(remark, REMARK_SIZE,
			  "also Ethernet, which is not required; LinkLayer= steers jobs around it");
}

static char *list_members(struct group *group, const struct member *first, size_t count)
{
	for (size_t i = 0; i < count; i++)
		group->names[i] = first[i].node->name;
	char *list = node_list_format(group->names, count);

	group->failed |= !list;
	return list;
}

static int compare_remarks(const void *one, const void *other)
{
	return strcmp(((const struct member *)one)->remark, ((const struct member *)other)->remark);
}

/* How many members from the first on are alike, in a sorted stretch. */
static size_t run_length(const struct member *first, const struct member *end,
			 int (*compare)(const void *, const void *))
{
	const struct member *each = first + 1;

	while (each < end && compare(first, each) == 0)
		each++;
	return (size_t)(each - first);
}

/* Each comment ends with a full stop, lest a device's last backslash continue the line. */
static void print_remarks(struct group *group, remarker *remark_on)
{
	struct member *end = group->members + group->count;
	size_t count;

	for (struct member *member = group->members; member < end; member++) {
		member->remark[0] = '\0';
		remark_on(group, member->node, member->remark);
	}
	qsort(group->members, group->count, sizeof(*end), compare_remarks);
	for (const struct member *first = group->members; first < end; first += count) {
		count = run_length(first, end, compare_remarks);
		char *list = first->remark[0] ? list_members(group, first, count) : NULL;

		if (list)
			fprintf(group->out, "#   %s: %s.\n", list, first->remark);
		free(list);
	}
}

static int compare_boards(const void *one, const void *other)
{
	return strcmp(((const struct member *)other)->node->boards, ((const struct member *)one)->node->boards);
}

/* The newest firmware first, so that it wins a tie. */
static int compare_cards(const void *one, const void *other)
{
	int order = compare_boards(one, other);

	return order ? order
		     : strverscmp(((const struct member *)other)->node->firmware,
				  ((const struct member *)one)->node->firmware);
}

/* Narrows a sorted stretch of members to its longest run. */
static void keep_commonest(const struct member **first, size_t *count, int (*compare)(const void *, const void *))
{
	const struct member *end = *first + *count;
	size_t length;

	*count = 0;
	for (const struct member *each = *first; each < end; each += length) {
		length = run_length(each, end, compare);
		if (length > *count) {
			*first = each;
			*count = length;
		}
	}
}

static void print_heading(struct group *group, const char *list)
{
	const struct member *typical = group->members;
	size_t count = group->count;

	qsort(group->members, count, sizeof(*typical), compare_cards);
	keep_commonest(&typical, &count, compare_boards);
	keep_commonest(&typical, &count, compare_cards);
	group->typical = typical->node;

	fprintf(group->out, "\n# %zu node%s ", group->count, group->count == 1 ? "" : "s");
	if (group->standard->blind)
		fputs("that could not be checked", group->out);
	else
		fprintf(group->out, "with %s", describe(group->standard).text);
	if (group->standard->blind || group->standard->rails_count == 0)
		fprintf(group->out, ", so nothing is expected of %s", list);
	if (group->typical->boards[0])
		fprintf(group->out, "; board %s", group->typical->boards);
	if (group->typical->firmware[0])
		fprintf(group->out, "; firmware %s", group->typical->firmware);
	fputs(".\n", group->out);
}

static void print_lines(const struct profile *standard, const char *list, FILE *out)
{
	struct rails need;

	for (unsigned at = 0; !standard->blind && (need = profile_next_need(standard, &at)).count > 0;) {
		fprintf(out, "NodeName=%s Ports=%u", list, need.count);
		if (need.mbps)
			fprintf(out, " Rate=%g", (double)need.mbps / 1000);
		if (need.layer != LAYER_UNREAD && names_layers(standard))
			fprintf(out, " LinkLayer=%s", link_layer_name(need.layer));
		fputc('\n', out);
	}
}

static void print_group(struct group *group)
{
	char *list = list_members(group, group->members, group->count);

	if (!list)
		return;
	group->standard = group->members->node->standard;
	print_heading(group, list);
	print_remarks(group, remark_on_verdict);
	print_remarks(group, remark_on_ports);
	print_remarks(group, remark_on_cards);
	print_remarks(group, remark_on_ethernet);
	print_lines(group->standard, list, group->out);
	free(list);
}

static int compare_standards(const void *one, const void *other)
{
	const struct profile *a = ((const struct member *)one)->node->standard;
	const struct profile *b = ((const struct member *)other)->node->standard;

	return a->blind || b->blind ? a->blind - b->blind : profile_compare_needs(a, b);
}

int init_config_print(const struct inventory *inventory, FILE *out, struct error *error)
{
	struct member *members = calloc(inventory->count, sizeof(*members));
	struct group group = { .names = calloc(inventory->count, sizeof(*group.names)), .out = out };

	group.failed = !members || !group.names;
	if (!group.failed) {
		for (size_t i = 0; i < inventory->count; i++)
			members[i].node = &inventory->nodes[i];
		qsort(members, inventory->count, sizeof(*members), compare_standards);
		fprintf(out,
			"# From \"ib-check init\" on %zu node%s. A node that falls short of its lines is "
			"drained.\n",
			inventory->count, inventory->count == 1 ? "" : "s");
	}
	for (size_t done = 0; !group.failed && done < inventory->count; done += group.count) {
		group.members = members + done;
		group.count = run_length(group.members, members + inventory->count, compare_standards);
		print_group(&group);
	}
	free(group.names);
	free(members);
	return group.failed ? error_set(error, "out of memory") : 0;
}
