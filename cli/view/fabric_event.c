#include "cli/view/fabric_event.h"

#include <stdlib.h>
#include <string.h>

#include "util/macros.h"

/* A loss among those that are judged together: one switch's, or all. */
struct entry {
	struct node_loss *loss;
	unsigned member;   /* numbers the switch's ports or, among all losses, the hosts */
	bool switch_known; /* so it has been judged with its switch's losses */
};

/* Where a loss's time begins or ends. */
struct edge {
	int64_t time;
	int step;
	unsigned member;
};

struct group {
	struct entry *entries; /* by member, then by node and port, then oldest first */
	size_t count;
	bool by_switch;
	unsigned members, quorum;
	unsigned events; /* found so far, in any group */

	/* Room to work in. */
	struct edge *edges;
	int64_t *open, *figures;
};

unsigned fabric_event_quorum(unsigned switch_hosts, unsigned max_drained)
{
	return MAX(2, (switch_hosts ? switch_hosts / 2 : max_drained) + 1);
}

struct node_loss *fabric_event_add(struct loss_list *list, const char *node, const char *host,
				   const struct link_event *event)
{
	struct node_loss *loss = ARRAY_ADD(list->items, list->count);

	if (loss)
		*loss = (struct node_loss){ .node = node, .host = host, .event = *event };
	return loss;
}

static int compare(int64_t one, int64_t other)
{
	return (one > other) - (one < other);
}

static int compare_links(const struct node_loss *one, const struct node_loss *other)
{
	int by_node = strcmp(one->node, other->node);

	return by_node ? by_node : strcmp(one->event.port, other->event.port);
}

static int compare_by_host(const void *one, const void *other)
{
	const struct node_loss *a = ((const struct entry *)one)->loss, *b = ((const struct entry *)other)->loss;
	int order = strcmp(a->host, b->host);

	order = order ? order : compare_links(a, b);
	return order ? order : compare(a - b, 0);
}

static int compare_by_switch(const void *one, const void *other)
{
	const struct remote_port *a = &((const struct entry *)one)->loss->event.remote;
	const struct remote_port *b = &((const struct entry *)other)->loss->event.remote;
	int order = strcmp(a->name, b->name);

	order = order ? order : compare(a->port, b->port);
	return order ? order : compare_by_host(one, other);
}

static int compare_edges(const void *one, const void *other)
{
	const struct edge *a = one, *b = other;

	return a->time != b->time ? compare(a->time, b->time) : b->step - a->step;
}

static int compare_falling(const void *one, const void *other)
{
	return compare(*(const int64_t *)other, *(const int64_t *)one);
}

static bool is_within(const struct entry *entry, int64_t from, int64_t to)
{
	return entry->loss->event.after <= to && entry->loss->event.before + FABRIC_EVENT_SLACK >= from;
}

static bool starts_a_link(const struct group *group, const struct entry *entry)
{
	return entry == group->entries || compare_links(entry[-1].loss, entry->loss) != 0;
}

/* How often a quorum of the members lost a link in that time; 0 if they are all one host's. */
static int64_t count_shared(const struct group *group, int64_t from, int64_t to)
{
	const char *host = NULL;
	bool several = false;
	int64_t of_link = 0;

	memset(group->figures, 0, group->members * sizeof(*group->figures));
	for (const struct entry *entry = group->entries; entry < group->entries + group->count; entry++) {
		of_link = starts_a_link(group, entry) ? 0 : of_link;
		if (!is_within(entry, from, to))
			continue;
		of_link += entry->loss->event.count;
		group->figures[entry->member] = MAX(group->figures[entry->member], of_link);
		several |= host && strcmp(host, entry->loss->host) != 0;
		host = entry->loss->host;
	}
	qsort(group->figures, group->members, sizeof(*group->figures), compare_falling);
	return several ? group->figures[group->quorum - 1] : 0;
}

/* Makes an event of a time throughout which a quorum may have lost their links. */
static void mark_event(struct group *group, int64_t from, int64_t to)
{
	int64_t shared = count_shared(group, from, to), left = 0;
	bool any = false;

	for (struct entry *entry = group->entries; shared > 0 && entry < group->entries + group->count; entry++) {
		struct node_loss *loss = entry->loss;

		left = starts_a_link(group, entry) ? shared : left;
		if (!is_within(entry, from, to) || entry->switch_known != group->by_switch)
			continue;
		int64_t taken = MIN(left, loss->event.count - loss->shared);

		left -= taken;
		loss->shared += taken;
		if (taken > 0 && !loss->fabric_event) {
			loss->fabric_event = group->events + 1;
			any = true;
		}
	}
	group->events += any;
}

/* Goes through time, counting the members that may have lost a link. A short dip does not end an event. */
static void find_events(struct group *group)
{
	size_t edge_count = 0;
	unsigned lost = 0;
	int64_t from = 0, to = -1; /* of the event that is not yet marked; -1 for none */

	for (const struct entry *entry = group->entries; entry < group->entries + group->count; entry++) {
		const struct link_event *event = &entry->loss->event;

		group->edges[edge_count++] = (struct edge){ event->after, 1, entry->member };
		group->edges[edge_count++] = (struct edge){ event->before + FABRIC_EVENT_SLACK, -1, entry->member };
	}
	qsort(group->edges, edge_count, sizeof(*group->edges), compare_edges);
	for (const struct edge *edge = group->edges; edge < group->edges + edge_count; edge++) {
		group->open[edge->member] += edge->step;
		if (edge->step < 0 && group->open[edge->member] == 0 && lost-- == group->quorum)
			to = edge->time;
		if (edge->step < 0 || group->open[edge->member] > 1 || ++lost != group->quorum)
			continue;
		if (to >= 0 && edge->time - to <= FABRIC_EVENT_SLACK)
			continue;
		if (to >= 0)
			mark_event(group, from, to);
		from = edge->time;
	}
	if (to >= 0)
		mark_event(group, from, to);
}

static void number_members(struct group *group)
{
	group->members = 0;
	for (struct entry *entry = group->entries; entry < group->entries + group->count; entry++) {
		const struct node_loss *loss = entry->loss, *last = entry > group->entries ? entry[-1].loss : NULL;

		group->members += !last || (group->by_switch ? last->event.remote.port != loss->event.remote.port
							     : strcmp(last->host, loss->host) != 0);
		entry->member = group->members - 1;
	}
}

/* Each host counted its switch's hosts at a time of its own, perhaps while many were off. The median is taken. */
static unsigned count_switch_hosts(const struct group *group)
{
	size_t known = 0;

	for (const struct entry *entry = group->entries; entry < group->entries + group->count; entry++) {
		bool is_last = entry + 1 == group->entries + group->count || entry[1].member != entry->member;

		if (is_last && entry->loss->event.remote.port && entry->loss->event.remote.hosts)
			group->figures[known++] = entry->loss->event.remote.hosts;
	}
	qsort(group->figures, known, sizeof(*group->figures), compare_falling);
	return known ? (unsigned)group->figures[(known - 1) / 2] : 0;
}

static void judge_switches(struct group *group, struct entry *entries, size_t count)
{
	qsort(entries, count, sizeof(*entries), compare_by_switch);
	group->by_switch = true;
	for (group->entries = entries; group->entries < entries + count; group->entries += group->count) {
		const char *name = group->entries->loss->event.remote.name;

		for (group->count = 1; group->entries + group->count < entries + count; group->count++)
			if (strcmp(group->entries[group->count].loss->event.remote.name, name) != 0)
				break;
		number_members(group);
		unsigned hosts = count_switch_hosts(group);

		if (!hosts)
			continue;
		for (size_t i = 0; i < group->count; i++)
			group->entries[i].switch_known = true;
		group->quorum = fabric_event_quorum(hosts, 0);
		find_events(group);
	}
}

static void judge_the_rest(struct group *group, struct entry *entries, size_t count, unsigned max_drained)
{
	qsort(entries, count, sizeof(*entries), compare_by_host);
	group->by_switch = false;
	group->entries = entries;
	group->count = count;
	group->quorum = fabric_event_quorum(0, max_drained);
	number_members(group);
	find_events(group);
}

int fabric_event_find(struct loss_list *list, unsigned max_drained)
{
	struct entry *entries = calloc(list->count + 1, sizeof(*entries));
	struct group group = {
		.edges = calloc(2 * list->count + 1, sizeof(*group.edges)),
		.open = calloc(list->count + 1, sizeof(*group.open)),
		.figures = calloc(list->count + 1, sizeof(*group.figures)),
	};
	int result = -1;

	if (entries && group.edges && group.open && group.figures) {
		for (size_t i = 0; i < list->count; i++) {
			struct node_loss *loss = entries[i].loss = &list->items[i];

			loss->fabric_event = 0;
			loss->shared = 0;
		}
		judge_switches(&group, entries, list->count);
		judge_the_rest(&group, entries, list->count, max_drained);
		result = (int)group.events;
	}
	free(entries);
	free(group.edges);
	free(group.open);
	free(group.figures);
	return result;
}
