/* The switches that look dead now, and those that keep losing their links. */
#include "cli/view/status.h"

#include "cli/common/allocated.h"

/* A switch is unsteady if a link to it has shared so many losses in the period. */
#define UNSTEADY_LOSSES 3

struct down_link {
	const struct slurm_node *node;
	const struct remote_port *remote;
};

static bool is_down_link(const struct node_finding *finding)
{
	return finding->code == CODE_DOWN && finding->remote.port;
}

static int compare_links(const void *one, const void *other)
{
	const struct down_link *a = one, *b = other;
	int order = strverscmp(a->remote->name, b->remote->name);

	return order ? order : (int)a->remote->port - (int)b->remote->port;
}

/*
 * A switch looks dead while most of its links to hosts are down, on more than one host. That goes by the present
 * findings, so a cable that stays dead after its switch is back is the node's own fault again.
 */
static void judge_switch(struct status *status, const struct down_link *links, size_t count)
{
	bool several_hosts = false, is_chosen = false;
	unsigned down = 0, total = 0;

	/* Several nodes can share one host, and so its links. */
	for_each_in(link, links, count) {
		down += link == links || link->remote->port != link[-1].remote->port;
		total = MAX(total, link->remote->hosts);
		several_hosts |= strcmp(link->node->host, links->node->host) != 0;
		is_chosen |= cluster_view_has_node(status->view, link->node);
	}
	if (!is_chosen || !several_hosts || !total || down < 2 || down <= total / 2)
		return;
	for_each_in(link, links, count) {
		struct host_group *dead = host_groups_add(&status->dead, link->remote->name, link->node->name);

		dead->count = down;
		dead->total = MAX(total, down);
	}
}

/* A node that is off, or is no longer checked, may have left any finding behind. */
static bool is_witness(const struct cluster_view *view, const struct slurm_node *node)
{
	return !node_table_is_down(node) && node_note_is_fresh(&node->note, view->now);
}

static void find_dead_switches(struct status *status)
{
	struct down_link *links = NULL;
	size_t count = 0;

	for_each_node(node, status->view->notes)
		for_each_in(finding, node->note.findings, node->note.finding_count)
			if (is_down_link(finding) && is_witness(status->view, node))
				*ARRAY_APPEND(links, count) = (struct down_link){ node, &finding->remote };
	ARRAY_SORT(links, count, compare_links);
	for (size_t first = 0, next = 0; first < count; first = next) {
		while (next < count && strcmp(links[next].remote->name, links[first].remote->name) == 0)
			next++;
		judge_switch(status, &links[first], next - first);
	}
	free(links);
	host_groups_finish(&status->dead);
}

const struct host_group *status_dead_switch(const struct status *status, const struct node_finding *finding)
{
	if (!is_down_link(finding) || !status->dead.items)
		return NULL;
	return bsearch(finding->remote.name, status->dead.items, status->dead.count, sizeof(struct host_group),
		       array_by_text);
}

static bool is_in_fabric_event(const struct cluster_view *view, const struct noted_event *noted)
{
	return noted && noted->shared && noted->shared->cause == CAUSE_FABRIC &&
	       cluster_view_has_event(view, noted);
}

/* How many losses of the period the event's link has shared with other hosts, up to that event. */
static int64_t shared_until(const struct cluster_view *view, const struct noted_event *last)
{
	int64_t losses = 0;

	for (unsigned i = 0; &last->node->note.events[i] <= last->event; i++) {
		const struct noted_event *noted = cluster_view_event(view, last->node, i);

		if (is_in_fabric_event(view, noted) && strcmp(noted->event->port, last->event->port) == 0)
			losses += noted->event->count - noted->own_count;
	}
	return losses;
}

void status_judge_switches(struct status *status)
{
	const struct cluster_view *view = status->view;

	for (size_t i = 0; i < view->loss_count; i++) {
		const struct noted_event *loss = view->losses[i];
		int64_t losses = is_in_fabric_event(view, loss) ? shared_until(view, loss) : 0;

		if (losses < UNSTEADY_LOSSES)
			continue;
		struct host_group *unsteady =
			host_groups_add(&status->unsteady, loss->shared->switch_name, loss->node->name);

		unsteady->count = MAX(unsteady->count, losses);
		unsteady->latest = MAX(unsteady->latest, loss->event->before);
	}
	host_groups_finish(&status->unsteady);
	find_dead_switches(status);
}
