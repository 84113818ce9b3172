#include "cli/fabric/match.h"

#include <stdlib.h>
#include <string.h>

const struct subnet_port *match_port(const struct subnet_port *port)
{
	const struct subnet_node *node = port ? port->node->match : NULL;

	return node && port->number <= node->info.port_count ? &node->ports[port->number] : NULL;
}

const struct subnet_port *match_peer(const struct subnet_port *port)
{
	const struct subnet_port *same = match_port(port);

	return same ? same->peer : NULL;
}

static void pair(struct subnet_node *one, struct subnet_node *other)
{
	if (other && !one->match && !other->match && subnet_is_switch(one) == subnet_is_switch(other)) {
		one->match = other;
		other->match = one;
	}
}

static bool has_kept_a_link(const struct subnet_node *one, const struct subnet_node *other)
{
	for (unsigned number = 1; number <= one->info.port_count && number <= other->info.port_count; number++) {
		const struct subnet_port *a = one->ports[number].peer, *b = other->ports[number].peer;

		if (a && b && a->number == b->number && a->node->info.guid == b->node->info.guid)
			return true;
	}
	return false;
}

/* A card with another name in another place may have gone to another host, so a strict pass leaves it for later. */
static void pair_by_guid(const struct subnet *expected, struct subnet *present, bool strict)
{
	for (struct subnet_node *node = present->nodes; node < present->nodes + present->node_count; node++) {
		struct subnet_node *same = node->match ? NULL : subnet_find(expected, node->info.guid);

		if (same && (!strict || strcmp(node->name, same->name) == 0 || has_kept_a_link(node, same)))
			pair(node, same);
	}
}

struct candidate {
	const char *key;
	struct subnet_node *node;
	bool is_present;
};

static int compare_candidates(const void *one, const void *other)
{
	return strcmp(((const struct candidate *)one)->key, ((const struct candidate *)other)->key);
}

/* Pairs the nodes that are alone in both subnets with their name, or with their host's. */
static void pair_by_name(struct subnet *subnets[2], bool by_host, struct candidate *candidates)
{
	size_t count = 0;

	for (int side = 0; side < 2; side++) {
		for (unsigned i = 0; i < subnets[side]->node_count; i++) {
			struct subnet_node *node = &subnets[side]->nodes[i];

			if (!node->match && (subnet_is_switch(node) ? !by_host : subnet_names_its_host(node)))
				candidates[count++] =
					(struct candidate){ by_host ? node->host : node->name, node, side };
		}
	}
	qsort(candidates, count, sizeof(*candidates), compare_candidates);
	for (size_t first = 0, end = 0; first < count; first = end) {
		while (end < count && compare_candidates(&candidates[first], &candidates[end]) == 0)
			end++;
		if (end - first == 2 && candidates[first].is_present != candidates[first + 1].is_present)
			pair(candidates[first].node, candidates[first + 1].node);
	}
}

/* The missing switch to which most of this one's cables used to lead, or NULL. */
static struct subnet_node *predecessor(const struct subnet_node *node)
{
	struct subnet_node *named[UINT8_MAX], *best = NULL;
	unsigned count = 0, most = 0;

	for (unsigned number = 1; number <= node->info.port_count; number++) {
		const struct subnet_port *before = match_peer(node->ports[number].peer);
		unsigned votes = 0;

		if (!before || before->node->match || !subnet_is_switch(before->node))
			continue;
		named[count++] = before->node;
		for (unsigned i = 0; i < count; i++)
			votes += named[i] == before->node;
		if (votes > most) {
			most = votes;
			best = before->node;
		}
	}
	return best;
}

static bool have_a_guid_in_common(const struct subnet *expected, const struct subnet *present)
{
	for (unsigned i = 0; i < present->node_count; i++)
		if (subnet_find(expected, present->nodes[i].info.guid))
			return true;
	return false;
}

int match_subnets(struct subnet *expected, struct subnet *present, struct error *error)
{
	struct subnet *subnets[] = { expected, present };

	if (!have_a_guid_in_common(expected, present))
		return error_set(error, "the file has no node of the subnet of %s; is it another rail's?",
				 present->local_port);
	struct candidate *candidates = calloc(expected->node_count + present->node_count, sizeof(*candidates));

	if (!candidates)
		return error_set(error, "out of memory");
	for (int side = 0; side < 2; side++)
		for (unsigned i = 0; i < subnets[side]->node_count; i++)
			subnets[side]->nodes[i].match = NULL;
	pair_by_guid(expected, present, true);
	pair_by_name(subnets, false, candidates);
	pair_by_guid(expected, present, false);
	pair_by_name(subnets, true, candidates);
	free(candidates);

	/* A sweep goes outwards, so a switch that lies behind another new one has its turn after it. */
	for (struct subnet_node *node = present->nodes; node < present->nodes + present->node_count; node++)
		if (!node->match && subnet_is_switch(node))
			pair(node, predecessor(node));
	return 0;
}
