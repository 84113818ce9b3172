/*
 * Tells a node that has lost something from a node of another kind. The evidence is its name, its cards, its own
 * findings, how much it lacks, and how many nodes lack the same.
 */
#include "cli/init/inventory.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "util/macros.h"

#define MAX_KINDS 1000 /* in one family, as each is compared with each */

/* Nodes of one family, with the same cards at the same rates. */
struct kind {
	struct profile *nodes;
	size_t count;
	size_t weight; /* the nodes that bear witness to its standard */
	unsigned ports;
	int64_t mbps;	   /* of all its expected ports together */
	struct kind *home; /* the kind whose standard it is held to: itself, or a greater one */
};

/* How one kind falls short of another. */
struct gap {
	unsigned missing, slower;
	bool other_board;
	bool lacks_a_class; /* it has none at all of some sort of port */
};

static int compare_profiles(const void *one, const void *other)
{
	const struct profile *a = one, *b = other;
	int order = strcmp(a->family, b->family);

	order = order ? order : 2 * (a->blind - b->blind) + a->faulty - b->faulty;
	order = order ? order : profile_compare_needs(a, b);
	order = order ? order : strcmp(a->boards, b->boards);
	return order || !(a->faulty || a->blind) ? order : (int)a->sockets - (int)b->sockets;
}

/* A kind comes after all those that it could be a damaged copy of. */
static int compare_kinds(const void *one, const void *other)
{
	const struct kind *a = one, *b = other;
	int order = a->nodes->blind - b->nodes->blind;

	order = order ? order : (a->mbps < b->mbps) - (a->mbps > b->mbps);
	order = order ? order : (int)b->ports - (int)a->ports;
	order = order ? order : a->nodes->faulty - b->nodes->faulty;
	order = order ? order : (a->count < b->count) - (a->count > b->count);
	return order ? order : compare_profiles(a->nodes, b->nodes);
}

/* The rails of `greater` that these could be, and that are not all taken: of their board if possible, and slow. */
static int find_counterpart(const struct rails *rails, const struct profile *greater, const unsigned taken[])
{
	int best = -1, best_score = -1;

	for (unsigned i = 0; i < greater->rails_count; i++) {
		const struct rails *other = &greater->rails[i];
		int score = 2 * !other->aside + (strcmp(other->board, rails->board) == 0);

		if (taken[i] == other->count || other->mbps < rails->mbps || score < best_score)
			continue;
		if (rails->layer == LAYER_UNREAD ||
		    (other->layer == rails->layer && strcmp(other->model, rails->model) == 0 &&
		     profile_compare_names(other, rails) == 0)) {
			best = (int)i;
			best_score = score;
		}
	}
	return best;
}

/* Returns false if the lesser node has a port that the greater one has not. */
static bool measure(const struct profile *lesser, const struct profile *greater, struct gap *gap)
{
	unsigned taken[MAX_PORTS + MAX_FINDINGS];

	*gap = (struct gap){ 0 };
	memset(taken, 0, greater->rails_count * sizeof(*taken));
	for (const struct rails *rails = lesser->rails; rails < lesser->rails + lesser->rails_count; rails++) {
		for (unsigned left = rails->aside ? 0 : rails->count; left > 0; left--) {
			int i = find_counterpart(rails, greater, taken);

			if (i < 0)
				return false;
			taken[i]++;
			gap->slower += rails->mbps > 0 && rails->mbps < greater->rails[i].mbps;
			gap->other_board |= strcmp(rails->board, greater->rails[i].board) != 0;
		}
	}
	for (unsigned i = 0; i < greater->rails_count && !greater->rails[i].aside; i++) {
		gap->missing += greater->rails[i].count - taken[i];
		gap->lacks_a_class |= taken[i] == 0;
	}
	return true;
}

/* How many nodes must have more, for each that has less, before less is taken for a fault and not for a design. */
static size_t witnesses_needed(const struct kind *lesser, const struct kind *greater, const struct gap *gap)
{
	if (lesser->weight > 4)
		return 10;
	if (gap->lacks_a_class)
		return 5;
	if (gap->other_board)
		return 3;
	return lesser->weight == 1 || (gap->slower == 0 && 4 * gap->missing <= greater->ports) ? 1 : 3;
}

/* How far the kind is from being the greater one, or UINT_MAX if it is another kind. */
static unsigned distance(struct kind *kind, const struct kind *greater)
{
	const struct profile *node = kind->nodes;
	bool same_sockets = node->sockets == greater->nodes->sockets, known_bad = node->faulty || node->blind;
	struct gap gap;

	if (greater->nodes->blind || !measure(node, greater->nodes, &gap))
		return UINT_MAX;
	unsigned steps = 2 * gap.missing + gap.slower;
	bool is_near = gap.missing <= 1 || 2 * gap.missing <= greater->ports;

	if (steps > 0 && (greater->home != greater || !(is_near || (known_bad && same_sockets))))
		return UINT_MAX;
	if (known_bad)
		return steps + (same_sockets ? 0 : 2 * MAX_PORTS);
	if (steps == 0 || greater->weight >= kind->weight * witnesses_needed(kind, greater, &gap))
		return steps;
	if (!gap.lacks_a_class || greater->weight > kind->weight)
		kind->nodes->better = greater->nodes;
	return UINT_MAX;
}

static void find_home(struct kind *kinds, struct kind *kind)
{
	unsigned least = UINT_MAX;

	kind->home = kind;
	for (const struct kind *greater = kinds; greater < kind; greater++) {
		unsigned steps = distance(kind, greater);

		if (steps < least ||
		    (steps == least && steps != UINT_MAX && greater->home->weight > kind->home->weight)) {
			least = steps;
			kind->home = greater->home;
		}
	}
	for (size_t i = 0; i < kind->count; i++) {
		kind->nodes[i].standard = kind->home->nodes;
		kind->nodes[i].better = kind->home == kind ? kind->nodes->better : NULL;
	}
}

static struct kind kind_of(struct profile *node)
{
	struct kind kind = { .nodes = node };

	for (unsigned i = 0; i < node->rails_count && !node->rails[i].aside; i++) {
		kind.ports += node->rails[i].count;
		kind.mbps += node->rails[i].count * node->rails[i].mbps;
	}
	return kind;
}

static void settle_family(struct kind *kinds, size_t count)
{
	qsort(kinds, count, sizeof(*kinds), compare_kinds);
	for (size_t i = 0; i < count; i++)
		for (size_t j = 0; j < count; j++)
			if (profile_compare_needs(kinds[i].nodes, kinds[j].nodes) == 0)
				kinds[i].weight += kinds[j].count;
	for (size_t i = 0; i < count; i++)
		find_home(kinds, &kinds[i]);
}

int node_types_assign(struct inventory *inventory, struct error *error)
{
	struct profile *end = inventory->nodes + inventory->count;
	struct kind kinds[MAX_KINDS];
	size_t count = 0;

	qsort(inventory->nodes, inventory->count, sizeof(*inventory->nodes), compare_profiles);
	for (struct profile *node = inventory->nodes; node < end; node++) {
		if (count == 0 || compare_profiles(node - 1, node) != 0) {
			if (count == MAX_KINDS)
				return error_set(error,
						 "the nodes named like %s are of more than the limit of %d kinds",
						 node->name, MAX_KINDS);
			kinds[count++] = kind_of(node);
		}
		kinds[count - 1].count++;
		if (node + 1 == end || strcmp(node->family, node[1].family) != 0) {
			settle_family(kinds, count);
			count = 0;
		}
	}
	return 0;
}
