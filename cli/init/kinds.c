/*
 * The rule: each node is expected to keep the ports that it has, but a lone node that is one port short of its
 * peers is expected to have theirs. Peers have the same cards, and names that differ only in digits.
 */
#include "cli/init/init.h"

#define MAX_KINDS 1000 /* in one family, as each is compared with each */
#define QUORUM 5       /* fewer nodes cannot tell a fault from a design */
#define RARE 100       /* nodes that are outnumbered so are each taken for a lone one */

/* How a node falls short of another's lines. */
struct gap {
	size_t missing, slower; /* even when it is repaired */
	bool has_bad_port;	/* that the lines would not accept now */
};

/* A node whose only InfiniBand port is down has Ethernet for its rails, where its peers have that to spare. */
static bool plays_same_part(const struct init_port *port, const struct init_port *other)
{
	if (port->part == PART_COUNTED)
		return other->part == PART_COUNTED ||
		       (other->part == PART_ETHERNET && port->layer == LAYER_ETHERNET);
	return other->part == port->part && strcmp(port->name, other->name) == 0;
}

/* Pairs each port with the slowest that it could be. Returns false if one is left over: they are no peers. */
static bool measure(const struct init_node *node, const struct init_node *peer, struct gap *gap)
{
	bool taken[MAX_PORTS + MAX_FINDINGS] = { false };

	*gap = (struct gap){ .missing = peer->expected - node->expected };
	for_each_in(port, node->ports, node->expected) {
		const struct init_port *match = NULL;

		for_each_in(other, peer->ports, peer->port_count)
			if (!taken[other - peer->ports] && plays_same_part(port, other) &&
			    other->mbps >= port->mbps &&
			    (port->layer == LAYER_UNREAD || init_same_card(port, other)))
				match = other;
		if (!match)
			return false;
		taken[match - peer->ports] = true;
		gap->missing += match->part == PART_ETHERNET;
		gap->slower += port->mbps && port->mbps < match->mbps;
		gap->has_bad_port |= !port->is_usable || (port->mbps_now && port->mbps_now < match->mbps);
	}
	return true;
}

/* Whether a fault hides some of what the node ought to have. */
static bool is_in_doubt(const struct init_node *node)
{
	for_each_in(port, node->ports, node->expected)
		if (port->is_faulty && !port->mbps)
			return true;
	return node->is_unchecked;
}

/* A port that is only slow still shows how many the node has. */
static bool has_a_vote(const struct init_node *node)
{
	for_each_in(port, node->ports, node->expected)
		if (!init_port_works(port) && !port->mbps)
			return false;
	return !node->is_unchecked;
}

/*
 * A tie never asks for a port that a node has not. A node with no port has no card to show whose peer it is, so the
 * quorum must be of its peers.
 */
static bool is_outvoted(struct node_set kind, struct node_set peers, struct gap gap, size_t node_count)
{
	size_t voters = kind.nodes[0]->expected ? node_count : peers.count + 1;

	if (gap.missing + gap.slower != 1)
		return false;
	return peers.count >= RARE * kind.count ||
	       (kind.count == 1 && peers.count > gap.missing && voters >= QUORUM);
}

static void take_vote(struct node_set kind, const struct node_set *kinds, size_t count, size_t node_count)
{
	struct init_node *node = kind.nodes[0];
	size_t most = 0;
	struct gap gap;

	for_each_in(peers, kinds, count) {
		const struct init_node *peer = peers->nodes[0];

		if (peers->count <= most || !has_a_vote(peer) || !measure(node, peer, &gap) ||
		    gap.missing + gap.slower == 0 || gap.missing > MAX(node->expected, 1))
			continue;
		most = peers->count;
		node->better = peer;
		node->standard = is_outvoted(kind, *peers, gap, node_count) ? peer : node;
	}
}

/*
 * What a fault hides is taken from the peers that the node could be, if they all get the same lines. Nodes that
 * only warn may be built that way, and follow no minority.
 */
static void follow_peers(struct node_set kind, const struct node_set *kinds, size_t count)
{
	struct init_node *node = kind.nodes[0];
	size_t fewest = strcmp(node->verdict, code_verdict_name(SEVERITY_WARN)) == 0 ? kind.count : 0;
	const struct init_node *standard = NULL;
	struct gap gap;

	for_each_in(peers, kinds, count) {
		const struct init_node *peer = peers->nodes[0];

		if (peers->count < fewest || is_in_doubt(peer) || !node->expected || !measure(node, peer, &gap) ||
		    gap.missing + gap.slower > 0)
			continue;
		if (standard && strcmp(standard->lines, peer->standard->lines) != 0)
			return;
		standard = peer->standard;
	}
	node->standard = standard ? standard : node->standard;
}

/* Once a node meets its lines, the faults of its other ports no longer fail it. */
static bool will_fail(const struct init_node *node)
{
	struct gap gap;

	if (node->is_unchecked || !node->standard->lines[0])
		return strcmp(node->verdict, code_verdict_name(SEVERITY_FAIL)) == 0;
	return !measure(node, node->standard, &gap) || gap.missing > 0 || gap.has_bad_port;
}

static void settle_family(const struct node_set *kinds, size_t count, size_t node_count)
{
	for_each_in(kind, kinds, count) {
		kind->nodes[0]->standard = kind->nodes[0];
		if (has_a_vote(kind->nodes[0]))
			take_vote(*kind, kinds, count, node_count);
	}
	for_each_in(kind, kinds, count) {
		if (is_in_doubt(kind->nodes[0]))
			follow_peers(*kind, kinds, count);
		for_each_in(node, kind->nodes, kind->count) {
			(*node)->standard = kind->nodes[0]->standard;
			(*node)->better = kind->nodes[0]->better;
			(*node)->will_fail = will_fail(*node);
		}
	}
}

/* 0 for nodes of one kind: they are named alike, and have the same ports on the same cards. */
static int compare_kinds(const void *one, const void *other)
{
	const struct init_node *a = *(struct init_node *const *)one, *b = *(struct init_node *const *)other;
	int order = strcmp(a->family, b->family);

	order = order ? order : strcmp(a->lines, b->lines);
	order = order ? order : (int)a->expected - (int)b->expected;
	order = order ? order : is_in_doubt(a) - is_in_doubt(b);
	for (size_t i = 0; !order && i < a->expected; i++) {
		order = COMPARE(a->ports[i].mbps, b->ports[i].mbps);
		order = order ? order : strcmp(a->ports[i].model, b->ports[i].model);
		order = order ? order : strcmp(a->ports[i].traits[TRAIT_BOARD], b->ports[i].traits[TRAIT_BOARD]);
	}
	return order;
}

/* A kind's first node is named in comments, which must not depend on the order of the input. */
static int compare_nodes(const void *one, const void *other)
{
	int order = compare_kinds(one, other);

	return order ? order
		     : strverscmp((*(struct init_node *const *)one)->name,
				  (*(struct init_node *const *)other)->name);
}

int init_kinds_assign(struct node_set all, struct error *error)
{
	struct node_set kinds[MAX_KINDS];
	size_t count = 0;

	qsort(all.nodes, all.count, sizeof(struct init_node *), compare_nodes);
	for (size_t at = 0; at < all.count;) {
		const struct init_node *node = all.nodes[at];

		if (count == MAX_KINDS)
			return error_set(error, "the nodes named like %s are of more than the limit of %d kinds",
					 node->name, MAX_KINDS);
		kinds[count] =
			(struct node_set){ all.nodes + at, RUN_LENGTH(all.nodes, at, all.count, compare_kinds) };
		at += kinds[count++].count;
		if (at == all.count || strcmp(node->family, all.nodes[at]->family) != 0) {
			settle_family(kinds, count, all.count);
			count = 0;
		}
	}
	return 0;
}
