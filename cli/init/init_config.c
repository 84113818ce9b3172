#include "cli/init/inventory.h"

#include <stdlib.h>
#include <string.h>

#include "cli/init/forecast.h"
#include "cli/init/peers.h"
#include "cli/init/remarks.h"

struct member {
	const struct profile *node;
	char remark[REMARK_SIZE];
};

/* The nodes that get the same lines. */
struct group {
	struct member *members;
	size_t count;
	struct norm norm;
	const char **names; /* room for all the members' */
	FILE *out;
	bool failed;
};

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

/*
 * Prints each remark once with its nodes; given advice, as a line that is commented out. Each other comment ends
 * with a full stop, lest a device's last backslash continue the line.
 */
static void print_remarks(struct group *group, remarker *remark_on, const char *advice)
{
	struct member *end = group->members + group->count;
	size_t count;

	for (struct member *member = group->members; member < end; member++) {
		member->remark[0] = '\0';
		remark_on(&group->norm, member->node, member->remark);
	}
	qsort(group->members, group->count, sizeof(*end), compare_remarks);
	if (advice && end[-1].remark[0])
		fprintf(group->out, "# %s.\n", advice);
	for (const struct member *first = group->members; first < end; first += count) {
		count = run_length(first, end, compare_remarks);
		char *list = first->remark[0] ? list_members(group, first, count) : NULL;

		if (list)
			fprintf(group->out, advice ? "#NodeName=%s %s\n" : "#   %s: %s.\n", list, first->remark);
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
	group->norm.typical = typical->node;

	fprintf(group->out, "\n# %zu node%s ", group->count, group->count == 1 ? "" : "s");
	if (group->norm.standard->blind)
		fputs("that could not be checked", group->out);
	else
		fprintf(group->out, "with %s", remarks_describe(group->norm.standard).text);
	if (group->norm.standard->blind || group->norm.standard->rails_count == 0)
		fprintf(group->out, ", so nothing is expected of %s", list);
	if (group->norm.typical->boards[0])
		fprintf(group->out, "; board %s", group->norm.typical->boards);
	if (group->norm.typical->firmware[0])
		fprintf(group->out, "; firmware %s", group->norm.typical->firmware);
	fputs(".\n", group->out);
}

static void print_lines(const struct profile *standard, const char *list, FILE *out)
{
	struct rails need;

	for (unsigned at = 0; !standard->blind && (need = profile_next_need(standard, &at)).count > 0;) {
		if (need.name)
			fprintf(out, "NodeName=%s Ports=%s", list, need.name);
		else
			fprintf(out, "NodeName=%s Ports=%u", list, need.count);
		if (need.mbps)
			fprintf(out, " Rate=%g", (double)need.mbps / 1000);
		if (need.excluded)
			fprintf(out, " Exclude=%s", need.name);
		else if (need.layer != LAYER_UNREAD && profile_names_layers(standard))
			fprintf(out, " LinkLayer=%s", link_layer_name(need.layer));
		fputc('\n', out);
	}
}

static void compare_members(struct group *group)
{
	const struct profile **nodes = calloc(group->count, sizeof(const struct profile *));

	for (size_t i = 0; nodes && i < group->count; i++)
		nodes[i] = group->members[i].node;
	group->failed |= !nodes || peers_compare(nodes, group->count) < 0;
	free(nodes);
}

static void print_group(struct group *group)
{
	char *list = list_members(group, group->members, group->count);

	if (!list)
		return;
	group->norm.standard = group->members->node->standard;
	print_heading(group, list);
	compare_members(group);
	for (remarker *const *each = remarks_all; *each; each++)
		print_remarks(group, *each, NULL);
	print_lines(group->norm.standard, list, group->out);
	for (const struct offer *offer = remarks_offers; offer->advice && !group->norm.standard->blind; offer++)
		print_remarks(group, offer->write, offer->advice);
	free(list);
}

static bool is_in_doubt(const struct profile *node)
{
	return node->blind && !forecast_fails(node);
}

/* Names the nodes of which something is true. Returns whether there are any. */
static bool print_forecast(struct group *all, bool (*is_so)(const struct profile *node), const char *lead)
{
	size_t count = 0;

	for (size_t i = 0; i < all->count; i++)
		if (is_so(all->members[i].node))
			all->names[count++] = all->members[i].node->name;
	char *list = count > 0 ? node_list_format(all->names, count) : NULL;

	if (list)
		fprintf(all->out, "# %s %zu node%s: %s.\n", lead, count, count == 1 ? "" : "s", list);
	all->failed |= count > 0 && !list;
	free(list);
	return count > 0;
}

static void print_preamble(struct group *all)
{
	fprintf(all->out,
		"# From \"ib-check init\" on %zu node%s. A node that falls short of its lines is drained.\n",
		all->count, all->count == 1 ? "" : "s");
	if (!print_forecast(all, forecast_fails, "These lines would drain"))
		fputs("# These lines would drain no node.\n", all->out);
	print_forecast(all, is_in_doubt, "That cannot be told of");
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
	struct group group = {
		.members = members,
		.count = inventory->count,
		.names = calloc(inventory->count, sizeof(*group.names)),
		.out = out,
	};

	group.failed = !members || !group.names;
	if (!group.failed) {
		for (size_t i = 0; i < inventory->count; i++)
			members[i].node = &inventory->nodes[i];
		qsort(members, inventory->count, sizeof(*members), compare_standards);
		print_preamble(&group);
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
