#include "cli/view/cluster_view.h"

#include <stdlib.h>
#include <string.h>

#include "cli/view/fabric_event.h"
#include "policy/max_drained.h"
#include "util/macros.h"

static int compare_times(int64_t a, int64_t b)
{
	return (a > b) - (a < b);
}

static int compare_events(const void *one, const void *other)
{
	const struct noted_event *a = one, *b = other;
	int order = compare_times(a->event->before, b->event->before);

	order = order ? order : compare_times(a->node - b->node, 0);
	return order ? order : compare_times(a->event - b->event, 0);
}

static size_t slot_of(const struct cluster_view *view, const struct slurm_node *node, size_t place)
{
	return view->first_slots[node - view->notes->nodes] + place;
}

/* A node drops its old events only when it is checked. */
static void gather_events(struct cluster_view *view)
{
	const struct node_table *notes = view->notes;

	for (size_t i = 0; i < notes->count; i++) {
		const struct node_note *note = &notes->nodes[i].note;

		view->first_slots[i + 1] = view->first_slots[i] + note->event_count;
		for_each_in(event, note->events, note->event_count)
			if (event->before >= view->now - EVENT_LIFE / SECOND)
				view->events[view->event_count++] = (struct noted_event){
					.node = &notes->nodes[i],
					.event = event,
					.own_count = event->kind == EVENT_LOSS && event->cause != CAUSE_OWN
							     ? 0
							     : event->count,
				};
	}
	qsort(view->events, view->event_count, sizeof(*view->events), compare_events);
	for (struct noted_event *noted = view->events; noted < view->events + view->event_count; noted++)
		view->by_node[slot_of(view, noted->node, noted->event - noted->node->note.events)] = noted;
}

static void join(struct shared_loss *shared, struct noted_event *noted)
{
	const struct link_event *event = noted->event;

	if (!shared->switch_name) {
		shared->cause = event->cause == CAUSE_MAINTENANCE ? CAUSE_MAINTENANCE : CAUSE_FABRIC;
		shared->switch_name = event->remote.name;
		shared->after = event->after;
	}
	shared->switch_hosts = MAX(shared->switch_hosts, event->remote.hosts);
	if (strcmp(shared->switch_name, event->remote.name) != 0 || !event->remote.name[0]) {
		shared->switch_name = "";
		shared->switch_hosts = 0;
	}
	shared->after = MIN(shared->after, event->after);
	shared->before = MAX(shared->before, event->before);
	hosts_add(&shared->nodes, noted->node->name);
	noted->shared = shared;
}

/* The MaxDrained that holds for the cluster as a whole. */
static unsigned cluster_limit(const struct cluster_view *view)
{
	struct config config;
	struct error ignored;

	config_for_node(view->config, "", &config, &ignored);
	unsigned limit = max_drained_limit(&config.max_drained, view->notes);

	config_free(&config);
	return limit;
}

static bool may_be_the_fabrics(const struct noted_event *noted)
{
	return noted->event->kind == EVENT_LOSS && noted->event->cause != CAUSE_MAINTENANCE;
}

/* A node asks whose a loss is only when a drain hangs on it, so the rule is applied here too. */
static bool find_fabric_events(struct cluster_view *view)
{
	struct noted_event *end = view->events + view->event_count;
	struct loss_list list = { 0 };
	struct node_loss *loss = NULL;
	int found = 0;

	for (struct noted_event *noted = view->events; found == 0 && noted < end; noted++) {
		if (!may_be_the_fabrics(noted))
			continue;
		if (!fabric_event_add(&list, noted->node->name, noted->node->host, noted->event))
			found = -1;
	}
	found = found < 0 ? found : fabric_event_find(&list, cluster_limit(view));
	loss = list.items;
	for (struct noted_event *noted = view->events; found > 0 && loss && noted < end; noted++) {
		if (!may_be_the_fabrics(noted))
			continue;
		if (loss->fabric_event)
			join(&view->shared[loss->fabric_event - 1], noted);
		noted->own_count = MAX(noted->own_count - loss->shared, 0);
		loss++;
	}
	free(list.items);
	view->shared_count = MAX(found, 0);
	return found >= 0;
}

static int compare_labelled(const void *one, const void *other)
{
	const struct link_event *a = (*(struct noted_event *const *)one)->event;
	const struct link_event *b = (*(struct noted_event *const *)other)->event;
	int order = a->cause != b->cause ? (int)a->cause - (int)b->cause : strcmp(a->remote.name, b->remote.name);

	return order ? order : compare_times(a->after, b->after);
}

/* Maintenance, and fabric events that the other nodes' notes have no longer. */
static bool group_labelled_losses(struct cluster_view *view)
{
	struct noted_event **left = calloc(view->event_count + 1, sizeof(struct noted_event *));
	struct shared_loss *shared = NULL;
	size_t count = 0;

	if (!left)
		return false;
	for (struct noted_event *noted = view->events; noted < view->events + view->event_count; noted++)
		if (noted->event->kind == EVENT_LOSS && noted->event->cause != CAUSE_OWN && !noted->shared)
			left[count++] = noted;
	qsort(left, count, sizeof(struct noted_event *), compare_labelled);
	for (size_t i = 0; i < count; i++) {
		const struct link_event *event = left[i]->event;

		if (!shared || shared->cause != event->cause ||
		    strcmp(shared->switch_name, event->remote.name) != 0 ||
		    event->after > shared->before + FABRIC_EVENT_SLACK)
			shared = &view->shared[view->shared_count++];
		join(shared, left[i]);
	}
	free(left);
	return true;
}

static int compare_shared(const void *one, const void *other)
{
	const struct shared_loss *a = *(struct shared_loss *const *)one, *b = *(struct shared_loss *const *)other;
	int order = compare_times(b->before, a->before);

	return order ? order : strverscmp(a->switch_name, b->switch_name);
}

int cluster_view_build(struct cluster_view *view, const struct node_table *notes, const struct config_file *config,
		       int64_t now, struct error *error)
{
	size_t most = 1;

	for (size_t i = 0; i < notes->count; i++)
		most += notes->nodes[i].note.event_count;
	*view = (struct cluster_view){
		.notes = notes,
		.config = config,
		.now = now,
		.events = calloc(most, sizeof(*view->events)),
		.by_node = calloc(most, sizeof(struct noted_event *)),
		.first_slots = calloc(notes->count + 1, sizeof(*view->first_slots)),
		.shared = calloc(most, sizeof(*view->shared)),
		.latest_shared = calloc(most, sizeof(struct shared_loss *)),
	};
	if (!view->events || !view->by_node || !view->first_slots || !view->shared || !view->latest_shared)
		return error_set(error, "out of memory");
	gather_events(view);
	bool whole = find_fabric_events(view) && group_labelled_losses(view);

	for (size_t i = 0; whole && i < view->shared_count; i++) {
		whole = hosts_finish(&view->shared[i].nodes);
		view->latest_shared[i] = &view->shared[i];
	}
	if (!whole)
		return error_set(error, "out of memory");
	qsort(view->latest_shared, view->shared_count, sizeof(struct shared_loss *), compare_shared);
	return 0;
}

void cluster_view_free(struct cluster_view *view)
{
	for (size_t i = 0; i < view->shared_count; i++)
		hosts_free(&view->shared[i].nodes);
	free(view->events);
	free(view->by_node);
	free(view->first_slots);
	free(view->shared);
	free(view->latest_shared);
}

bool cluster_view_publishes(const struct cluster_view *view, const char *node)
{
	struct config config;
	struct error ignored;

	config_for_node(view->config, node, &config, &ignored);
	bool publishes = config.publish;

	config_free(&config);
	return publishes;
}

const struct noted_event *cluster_view_event(const struct cluster_view *view, const struct slurm_node *node,
					     unsigned place)
{
	return view->by_node[slot_of(view, node, place)];
}

enum event_cause cluster_view_cause(const struct noted_event *noted)
{
	return noted->shared && noted->own_count == 0 ? noted->shared->cause : noted->event->cause;
}
