#include "admin/status.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "config/hostlist.h"
#include "util/macros.h"

static int choose_nodes(struct status *status, const char *nodes, struct error *error)
{
	const struct node_notes *notes = status->view->notes;
	bool all = !nodes || strcasecmp(nodes, "all") == 0;
	char *list = strdup(all ? "all" : nodes);
	struct error cause;

	if (!list || hostlist_parse(list, &cause) < 0) {
		error_set(error, "\"%.100s\" is no hostlist: %s", nodes, list ? cause.text : "out of memory");
		free(list);
		return -1;
	}
	for (size_t i = 0; i < notes->count; i++) {
		status->chosen[i] = all || hostlist_has(list, notes->nodes[i].name);
		status->chosen_count += status->chosen[i];
	}
	free(list);
	return all || status->chosen_count ? 0 : error_set(error, "Slurm shows no node \"%.100s\"", nodes);
}

static bool is_chosen(const struct status *status, const struct noted_node *node)
{
	return status->chosen[node - status->view->notes->nodes];
}

static enum standing standing_of_failing(const struct cluster_view *view, const struct noted_node *node)
{
	if (node->drained)
		return STANDING_TAKEN_OVER;
	if (node->down)
		return STANDING_DOWN;
	return observed_withheld(view, node) == WITHHELD_OBSERVE ? STANDING_WOULD_DRAIN : STANDING_FAILING;
}

/* STANDING_COUNT for a node with nothing to tell. */
static enum standing standing_of(const struct cluster_view *view, const struct noted_node *node)
{
	if (node->state.drained_by == BY_US)
		return STANDING_DRAINED;
	if (node->drained && fault_find(node->reason))
		return STANDING_ANNOTATED;

	/* A note that stands there all the same is from before, and nobody keeps it up to date. */
	if (!cluster_view_publishes(view, node->name))
		return STANDING_UNPUBLISHED;
	if (node->note_status == NOTE_UNREADABLE)
		return STANDING_UNREADABLE;
	switch (node->note->severity) {
	case SEVERITY_FAIL:
		return standing_of_failing(view, node);
	case SEVERITY_UNKNOWN:
		return STANDING_UNCHECKED;
	case SEVERITY_WARN:
		return STANDING_WARNED;
	default:
		return STANDING_COUNT;
	}
}

static void add_member(struct status *status, const struct noted_node *node, enum standing standing)
{
	struct status_node *member = &status->members[status->member_count++];

	*member = (struct status_node){ .node = node, .standing = standing };
	status->counts[standing]++;
	if (standing == STANDING_FAILING)
		member->withheld = observed_withheld(status->view, node);
	if (standing <= STANDING_ANNOTATED) {
		const char *ours = fault_find(node->reason);

		fault_read(&member->fault, ours ? ours : node->reason);
		member->since = node->reason_time;
	} else if (standing < STANDING_UNREADABLE) {
		fault_read(&member->fault, node->note->summary);
		member->since = node->note->since;
	}
}

static int compare_sections(const struct status_node *a, const struct status_node *b)
{
	return a->standing != b->standing ? (int)a->standing - (int)b->standing
					  : (int)a->withheld - (int)b->withheld;
}

bool status_same_section(const struct status_node *a, const struct status_node *b)
{
	return compare_sections(a, b) == 0;
}

static int compare_members(const void *one, const void *other)
{
	const struct status_node *a = one, *b = other;
	int order = status_same_section(a, b) ? fault_compare(&a->fault, &b->fault) : compare_sections(a, b);

	return order ? order : (a->node > b->node) - (a->node < b->node);
}

static int compare_groups(const void *one, const void *other)
{
	const struct status_group *a = one, *b = other;

	if (status_same_section(a->members, b->members) && a->nodes.count != b->nodes.count)
		return a->nodes.count > b->nodes.count ? -1 : 1;
	return compare_members(a->members, b->members);
}

static bool group_members(struct status *status)
{
	const struct status_node *members = status->members;

	qsort(status->members, status->member_count, sizeof(*members), compare_members);
	for (const struct status_node *member = members; member < members + status->member_count; member++) {
		if (member == members || !status_same_section(member - 1, member) ||
		    fault_compare(&member[-1].fault, &member->fault) != 0)
			status->groups[status->group_count++].members = member;
		hosts_add(&status->groups[status->group_count - 1].nodes, member->node->name);
	}
	for (size_t i = 0; i < status->group_count; i++)
		if (!hosts_finish(&status->groups[i].nodes))
			return false;
	qsort(status->groups, status->group_count, sizeof(*status->groups), compare_groups);
	return true;
}

bool status_has_event(const struct status *status, const struct noted_event *noted)
{
	return noted->event->before >= status->from && is_chosen(status, noted->node);
}

bool status_has_own_event(const struct status *status, const struct noted_event *noted)
{
	return (!noted->shared || noted->own_count > 0) && status_has_event(status, noted);
}

bool status_has_shared(const struct status *status, const struct shared_loss *shared)
{
	for (size_t i = 0; shared->before >= status->from && i < shared->nodes.count; i++)
		if (is_chosen(status, node_notes_find(status->view->notes, shared->nodes.names[i])))
			return true;
	return false;
}

static int compare_ports(const struct status_link *a, const struct status_link *b)
{
	if (a->latest->node != b->latest->node)
		return a->latest->node < b->latest->node ? -1 : 1;
	return strverscmp(a->latest->event->port, b->latest->event->port);
}

static int compare_by_port(const void *one, const void *other)
{
	const struct status_link *a = one, *b = other;
	int order = compare_ports(a, b);

	return order ? order : (a->latest > b->latest) - (a->latest < b->latest);
}

static int compare_by_total(const void *one, const void *other)
{
	const struct status_link *a = one, *b = other;

	if (a->total != b->total)
		return a->total > b->total ? -1 : 1;
	return (a->latest < b->latest) - (a->latest > b->latest);
}

/* Turns a link for each event into one for each port. */
static void tally_links(struct status *status)
{
	size_t events = status->link_count;

	qsort(status->links, events, sizeof(*status->links), compare_by_port);
	status->link_count = 0;
	for (size_t i = 0; i < events; i++) {
		struct status_link one = status->links[i];
		const struct link_event *event = one.latest->event;

		/* A burst counts once, however many errors it had. */
		int64_t times = event->kind == EVENT_ERRORS ? 1 : MAX(one.latest->own_count, 1);

		if (i == 0 || compare_ports(&status->links[status->link_count - 1], &one) != 0)
			status->links[status->link_count++] = one;
		struct status_link *link = &status->links[status->link_count - 1];

		link->latest = one.latest;
		link->counts[event->kind] += times;
		link->total += times;
	}
	qsort(status->links, status->link_count, sizeof(*status->links), compare_by_total);
}

static bool sort_events(struct status *status)
{
	const struct cluster_view *view = status->view;
	bool whole = true;

	for (const struct noted_event *noted = view->events; noted < view->events + view->event_count; noted++) {
		if (!status_has_own_event(status, noted))
			continue;
		if (link_event_hurts(noted->event))
			status->links[status->link_count++].latest = noted;
		else
			hosts_add(&status->changed[noted->event->kind], noted->node->name);
	}
	tally_links(status);
	for (int kind = 0; kind < EVENT_KIND_COUNT; kind++)
		whole &= hosts_finish(&status->changed[kind]);
	return whole;
}

int status_build(struct status *status, const struct cluster_view *view, const char *nodes, int64_t span,
		 struct error *error)
{
	const struct node_notes *notes = view->notes;

	*status = (struct status){
		.view = view,
		.whole = nodes != NULL,
		.from = view->now - MIN(span, NOTE_EVENT_LIFE) / SECOND,
		.chosen = calloc(notes->count + 1, sizeof(*status->chosen)),
		.members = calloc(notes->count + 1, sizeof(*status->members)),
		.groups = calloc(notes->count + 1, sizeof(*status->groups)),
		.links = calloc(view->event_count + 1, sizeof(*status->links)),
	};
	if (!status->chosen || !status->members || !status->groups || !status->links)
		return error_set(error, "out of memory");
	if (choose_nodes(status, nodes, error) < 0)
		return -1;
	for (const struct noted_node *node = notes->nodes; node < notes->nodes + notes->count; node++) {
		if (!is_chosen(status, node))
			continue;
		enum standing standing = standing_of(view, node);

		if (standing != STANDING_COUNT)
			add_member(status, node, standing);
		if (node->note->incomplete_before >= status->from)
			hosts_add(&status->incomplete, node->name);
	}
	if (!group_members(status) || !sort_events(status) || !hosts_finish(&status->incomplete))
		return error_set(error, "out of memory");
	return status->counts[STANDING_WOULD_DRAIN] ? observed_count(&status->observed, view, status->chosen, error)
						    : 0;
}

void status_free(struct status *status)
{
	for (size_t i = 0; i < status->group_count; i++)
		hosts_free(&status->groups[i].nodes);
	for (int kind = 0; kind < EVENT_KIND_COUNT; kind++)
		hosts_free(&status->changed[kind]);
	hosts_free(&status->incomplete);
	free(status->chosen);
	free(status->members);
	free(status->groups);
	free(status->links);
}

enum severity status_standing_severity(enum standing standing)
{
	if (standing == STANDING_WARNED)
		return SEVERITY_WARN;
	return standing < STANDING_WARNED ? SEVERITY_FAIL : SEVERITY_UNKNOWN;
}

enum severity status_severity(const struct status *status)
{
	enum severity worst = SEVERITY_NOTE;

	for (enum standing standing = 0; standing < STANDING_COUNT; standing++)
		if (status->counts[standing])
			worst = MAX(worst, status_standing_severity(standing));
	return worst;
}
