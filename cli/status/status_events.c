/* The link events of the chosen nodes and the period, counted for each link. */
#include "cli/view/status.h"

#include "util/macros.h"

bool status_has_event(const struct status *status, const struct noted_event *noted)
{
	return noted->event->before >= status->period.from && noted->event->after <= status->period.to &&
	       status_is_chosen(status, noted->node);
}

bool status_has_own_event(const struct status *status, const struct noted_event *noted)
{
	return (!noted->shared || noted->own_count > 0) && status_has_event(status, noted);
}

bool status_has_shared(const struct status *status, const struct shared_loss *shared)
{
	for (size_t i = 0; shared->before >= status->period.from && i < shared->nodes.count; i++)
		if (status_is_chosen(status, node_table_find(status->view->notes, shared->nodes.names[i])))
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
		int64_t times = link_event_is_burst(event) ? 1 : MAX(one.latest->own_count, 1);

		if (i == 0 || compare_ports(&status->links[status->link_count - 1], &one) != 0)
			status->links[status->link_count++] = one;
		struct status_link *link = &status->links[status->link_count - 1];

		link->latest = one.latest;
		link->counts[event->kind] += times;
		link->total += times;
	}
	qsort(status->links, status->link_count, sizeof(*status->links), compare_by_total);
}

bool status_sort_events(struct status *status)
{
	const struct cluster_view *view = status->view;
	bool whole = true;

	if (!(status->links = calloc(view->event_count + 1, sizeof(*status->links))))
		return false;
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
