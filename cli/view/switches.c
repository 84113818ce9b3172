/*
 * A switch looks dead while most of its links to hosts are down, on more than one host. That goes by the present
 * findings, so a cable that stays dead after its switch is back is the node's own fault again.
 */
#include "cli/view/status.h"

#include "cli/view/fabric_event.h"
#include "util/macros.h"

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

/* Several nodes can share one host, and so its links. */
static bool judge_switch(struct status *status, const struct down_link *links, size_t count)
{
	struct dead_switch found = { .name = links->remote->name }, *dead;
	bool several_hosts = false, is_chosen = false;

	for_each_in(link, links, count) {
		found.down += link == links || link->remote->port != link[-1].remote->port;
		found.links = MAX(found.links, link->remote->hosts);
		several_hosts |= strcmp(link->node->host, links->node->host) != 0;
		is_chosen |= status_is_chosen(status, link->node);
	}
	if (!is_chosen || !several_hosts || !found.links || found.down < fabric_event_quorum(found.links, 0))
		return true;
	if (!(dead = ARRAY_ADD(status->dead, status->dead_count)))
		return false;
	*dead = found;
	dead->links = MAX(found.links, found.down);
	for_each_in(link, links, count)
		hosts_add(&dead->nodes, link->node->name);
	return hosts_finish(&dead->nodes);
}

/* A node that is off, or is no longer checked, may have left any finding behind. */
static bool is_witness(const struct cluster_view *view, const struct slurm_node *node)
{
	return !node_table_is_down(node) && node_note_is_fresh(&node->note, view->now);
}

bool status_find_dead_switches(struct status *status)
{
	struct down_link *links = NULL, *link;
	size_t count = 0;
	bool whole = true;

	for_each_node(node, status->view->notes)
		for_each_in(finding, node->note.findings, node->note.finding_count)
			if (whole && is_down_link(finding) && is_witness(status->view, node) &&
			    (whole = (link = ARRAY_ADD(links, count))))
				*link = (struct down_link){ node, &finding->remote };
	if (links)
		qsort(links, count, sizeof(*links), compare_links);
	for (size_t first = 0, next = 0; whole && first < count; first = next) {
		while (next < count && strcmp(links[next].remote->name, links[first].remote->name) == 0)
			next++;
		whole = judge_switch(status, &links[first], next - first);
	}
	free(links);
	return whole;
}

static int compare_with(const void *name, const void *dead)
{
	return strverscmp(name, ((const struct dead_switch *)dead)->name);
}

const struct dead_switch *status_dead_switch(const struct status *status, const struct node_finding *finding)
{
	if (!is_down_link(finding) || !status->dead)
		return NULL;
	return bsearch(finding->remote.name, status->dead, status->dead_count, sizeof(*status->dead), compare_with);
}
