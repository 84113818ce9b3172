#include "cli/view/cluster_view.h"

#include <strings.h>

#include "cli/common/allocated.h"
#include "model/shared_loss.h"

/*
 * A loss is compared with this many on either side of it in time. That is plenty to find two hosts among, and keeps
 * an outage of a whole cluster from costing the square of its size.
 */
#define NEIGHBOURS 32

/* Shared losses of one switch are shown as one event if they are no more seconds apart than this. */
#define ONE_EVENT 180

static int compare_events(const void *one, const void *other)
{
	const struct noted_event *a = one, *b = other;
	int order = COMPARE(a->event->before, b->event->before);

	order = order ? order : COMPARE(a->node, b->node);
	return order ? order : COMPARE(a->event, b->event);
}

static struct noted_event **slot_of(const struct cluster_view *view, const struct slurm_node *node,
				    const struct link_event *event)
{
	return &view->by_node[view->first_slots[node - view->notes->nodes] + (event - node->note.events)];
}

/* A node drops its old events only when it is checked. */
static void gather_events(struct cluster_view *view)
{
	const struct node_table *notes = view->notes;

	for (size_t i = 0; i < notes->count; i++) {
		const struct node_note *note = &notes->nodes[i].note;

		view->first_slots[i + 1] = view->first_slots[i] + note->event_count;
		for_each_in(event, note->events, note->event_count) {
			bool is_own = event->kind != EVENT_LOSS || event->cause == CAUSE_OWN;

			if (event->before >= view->now - EVENT_LIFE / SECOND)
				view->events[view->event_count++] =
					(struct noted_event){ &notes->nodes[i], event,
							      .own_count = is_own ? event->count : 0 };
		}
	}
	ARRAY_SORT(view->events, view->event_count, compare_events);
	for_each_in(noted, view->events, view->event_count) {
		*slot_of(view, noted->node, noted->event) = noted;
		if (noted->event->kind == EVENT_LOSS)
			view->losses[view->loss_count++] = noted;
	}
}

static int compare_switches(const struct link_event *a, const struct link_event *b)
{
	int order = shared_loss_is_unplanned(a) - shared_loss_is_unplanned(b);

	return order ? order : strcmp(a->remote.name, b->remote.name);
}

static int compare_losses(const void *one, const void *other)
{
	const struct noted_event *a = *(struct noted_event *const *)one, *b = *(struct noted_event *const *)other;
	int order = compare_switches(a->event, b->event);

	order = order ? order : COMPARE(a->event->after, b->event->after);
	return order ? order : COMPARE(a, b);
}

static void compare_with(struct link_losses *link, const struct link_event *loss, const struct noted_event *other)
{
	const struct node_note *note = &other->node->note;

	if (other->event->kind == EVENT_LOSS && shared_loss_coincide(loss, other->event))
		shared_loss_compare(link, other->node->host, other->event->port, note->events, note->event_count);
}

/* Looks for hosts that share one loss: on its switch and, as either side may not know its switch, anywhere. */
static void search_around(const struct cluster_view *view, const struct slurm_node *node, struct link_losses *link,
			  unsigned loss)
{
	const struct noted_event *noted = *slot_of(view, node, link->each[loss]);

	for (int offset = -NEIGHBOURS; offset <= NEIGHBOURS && !(link->shared >> loss & 1); offset++) {
		size_t on_switch = noted->place_by_switch + offset, anywhere = noted - view->events + offset;

		if (on_switch < view->loss_count)
			compare_with(link, noted->event, view->losses[on_switch]);
		if (anywhere < view->event_count)
			compare_with(link, noted->event, &view->events[anywhere]);
	}
}

/* Takes the shared losses of an event's link off their own_count, if it is the link's latest loss. */
static void judge_link(const struct cluster_view *view, const struct noted_event *latest)
{
	const struct slurm_node *node = latest->node;
	struct link_losses link = { .host = node->host };
	uint64_t known;

	for (size_t i = node->note.event_count; i-- > 0;) {
		const struct link_event *event = &node->note.events[i];

		if (!shared_loss_is_unplanned(event) || strcmp(event->port, latest->event->port) != 0 ||
		    !*slot_of(view, node, event))
			continue;
		if (event > latest->event)
			return;
		shared_loss_add(&link, event, event->count);
	}

	/* A better pair of hosts must share a loss that the best so far does not, so only those are searched. */
	do {
		known = link.shared;
		for (unsigned i = 0; i < link.count; i++)
			if (i == 0 || link.each[i] != link.each[i - 1])
				search_around(view, node, &link, i);
	} while (link.shared != known);
	shared_loss_finish(&link);
	for (unsigned i = 0; i < link.count; i++) {
		struct noted_event *noted = *slot_of(view, node, link.each[i]);

		noted->own_count -= noted->own_count > 0 && (link.shared >> i & 1);
	}
}

/* Gathers the losses that are not wholly a node's own into events. */
static void group_losses(struct cluster_view *view)
{
	const struct link_event *first_found = NULL;
	struct shared_event *shared = NULL;

	for (size_t i = 0; i < view->loss_count; i++) {
		struct noted_event *noted = view->losses[i];
		const struct link_event *event = noted->event;

		if (event->cause == CAUSE_OWN && noted->own_count == event->count)
			continue;
		if (!shared || compare_switches(first_found, event) != 0 ||
		    event->after > first_found->before + ONE_EVENT) {
			shared = allocated(calloc(1, sizeof(*shared)));
			view->shared[view->shared_count++] = shared;
			shared->cause = event->cause == CAUSE_MAINTENANCE ? CAUSE_MAINTENANCE : CAUSE_FABRIC;
			shared->switch_name = event->remote.name;
			shared->after = event->after;
			first_found = event;
		}
		first_found = event->before < first_found->before ? event : first_found;
		if (event->remote.name[0])
			shared->switch_hosts = MAX(shared->switch_hosts, event->remote.hosts);
		shared->before = MAX(shared->before, event->before);
		hosts_add(&shared->nodes, noted->node->name);
		noted->shared = shared;
	}
}

static int compare_shared(const void *one, const void *other)
{
	const struct shared_event *a = *(struct shared_event *const *)one,
				  *b = *(struct shared_event *const *)other;
	int order = COMPARE(b->before, a->before);

	return order ? order : strverscmp(a->switch_name, b->switch_name);
}

/* A node asks whether a loss was shared only when a drain depends on it, so its note may not say. */
static void find_shared_losses(struct cluster_view *view)
{
	ARRAY_SORT(view->losses, view->loss_count, compare_losses);
	for (size_t i = 0; i < view->loss_count; i++)
		view->losses[i]->place_by_switch = i;
	for (size_t i = 0; i < view->loss_count; i++)
		if (shared_loss_is_unplanned(view->losses[i]->event))
			judge_link(view, view->losses[i]);
	group_losses(view);
	for (size_t i = 0; i < view->shared_count; i++)
		hosts_finish(&view->shared[i]->nodes);
	ARRAY_SORT(view->shared, view->shared_count, compare_shared);
}

void cluster_view_build(struct cluster_view *view, const struct node_table *notes, const struct config_file *config,
			int64_t now)
{
	size_t most = 1;

	for (size_t i = 0; i < notes->count; i++)
		most += notes->nodes[i].note.event_count;
	*view = (struct cluster_view){
		.notes = notes,
		.config = config,
		.now = now,
		.chosen = allocated(calloc(notes->count + 1, sizeof(*view->chosen))),
		.events = allocated(calloc(most, sizeof(*view->events))),
		.by_node = allocated(calloc(most, sizeof(struct noted_event *))),
		.losses = allocated(calloc(most, sizeof(struct noted_event *))),
		.first_slots = allocated(calloc(notes->count + 1, sizeof(*view->first_slots))),
		.shared = allocated(calloc(most, sizeof(struct shared_event *))),
	};
	gather_events(view);
	find_shared_losses(view);
}

void cluster_view_free(struct cluster_view *view)
{
	for (size_t i = 0; i < view->shared_count; i++) {
		hosts_free(&view->shared[i]->nodes);
		free(view->shared[i]);
	}
	free(view->chosen);
	free(view->events);
	free(view->by_node);
	free(view->losses);
	free(view->first_slots);
	free(view->shared);
}

bool cluster_view_publishes(const struct cluster_view *view, const char *node)
{
	struct config config;

	config_for_node(view->config, node, &config, IGNORED);
	bool publishes = config.publish;

	config_free(&config);
	return publishes;
}

const struct noted_event *cluster_view_event(const struct cluster_view *view, const struct slurm_node *node,
					     size_t place)
{
	return *slot_of(view, node, &node->note.events[place]);
}

int cluster_view_choose(struct cluster_view *view, const char *nodes, struct period period, struct error *error)
{
	bool all = !nodes || strcasecmp(nodes, "all") == 0;
	char *list = allocated(strdup(all ? "all" : nodes));
	struct error cause;

	if (hostlist_parse(list, &cause) < 0) {
		error_set(error, "\"%.100s\" is no hostlist: %s", nodes, cause.text);
		free(list);
		return -1;
	}
	for (size_t i = 0; i < view->notes->count; i++) {
		view->chosen[i] = all || hostlist_has(list, view->notes->nodes[i].name);
		view->chosen_count += view->chosen[i];
	}
	free(list);
	view->nodes_are_named = nodes != NULL;
	view->period = (struct period){ MAX(period.from, view->now - EVENT_LIFE / SECOND), period.to };
	return all || view->chosen_count ? 0 : error_set(error, "Slurm shows no node \"%.100s\"", nodes);
}

bool cluster_view_has_node(const struct cluster_view *view, const struct slurm_node *node)
{
	return view->chosen[node - view->notes->nodes];
}

bool cluster_view_has_event(const struct cluster_view *view, const struct noted_event *noted)
{
	return noted->event->before >= view->period.from && noted->event->after <= view->period.to &&
	       cluster_view_has_node(view, noted->node);
}

bool cluster_view_has_own_event(const struct cluster_view *view, const struct noted_event *noted)
{
	return (!noted->shared || noted->own_count > 0) && cluster_view_has_event(view, noted);
}

bool cluster_view_has_shared(const struct cluster_view *view, const struct shared_event *shared)
{
	for (size_t i = 0; shared->before >= view->period.from && i < shared->nodes.count; i++)
		if (cluster_view_has_node(view, node_table_find(view->notes, shared->nodes.names[i])))
			return true;
	return false;
}

bool cluster_view_has_episode(const struct cluster_view *view, const struct episode *episode)
{
	return episode->kind != EPISODE_REBOOT && (!episode->until || episode->until >= view->period.from) &&
	       episode->from <= view->period.to;
}
