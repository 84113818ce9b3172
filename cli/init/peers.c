#include "cli/init/peers.h"

#include <stdlib.h>
#include <string.h>

#include "util/macros.h"

/* A subnet that few nodes have may be a small rack's own. It is taken for a mistake at these odds. */
#define ODDS 10

/* A port, and its place on its node. MPI pairs rails by their order, whatever their names. */
struct vote {
	struct port_profile *port;
	int rail;	/* among those of its layer; -1 for any other port, whose place is its name */
	bool is_repeat; /* an earlier rail of its node is on the same subnet */
};

struct run {
	const struct vote *first;
	size_t count;
};

enum topic {
	TOPIC_MTU,
	TOPIC_IPOIB,
	TOPIC_SUBNET,
};

typedef int comparer(const void *one, const void *other);

static int compare_places(const void *one, const void *other)
{
	const struct vote *a = one, *b = other;
	int order =
		a->port->layer != b->port->layer ? (int)a->port->layer - (int)b->port->layer : a->rail - b->rail;

	return order || a->rail >= 0 ? order : strcmp(a->port->name, b->port->name);
}

/* The larger first, so that it wins a tie. */
static int compare_places_then_mtus(const void *one, const void *other)
{
	const struct port_profile *a = ((const struct vote *)one)->port, *b = ((const struct vote *)other)->port;
	int order = compare_places(one, other);

	return order ? order : (a->mtu < b->mtu) - (a->mtu > b->mtu);
}

static int compare_subnets(const void *one, const void *other)
{
	return strcmp(((const struct vote *)one)->port->subnet, ((const struct vote *)other)->port->subnet);
}

static int compare_places_then_subnets(const void *one, const void *other)
{
	int order = compare_places(one, other);

	return order ? order : compare_subnets(one, other);
}

static int compare_subnets_then_places(const void *one, const void *other)
{
	int order = compare_subnets(one, other);

	return order ? order : compare_places(one, other);
}

/* The votes that are alike, from `first` on within a sorted stretch. Its count is 0 at the end. */
static struct run run_at(const struct vote *first, struct run within, comparer *compare)
{
	struct run run = { first, 0 };

	while (first + run.count < within.first + within.count && compare(first, first + run.count) == 0)
		run.count++;
	return run;
}

#define for_each_run(each, within, compare)                                                                        \
	for (struct run each = run_at((within).first, within, compare); (each).count > 0;                          \
	     (each) = run_at((each).first + (each).count, within, compare))

/* Leaves out the run that starts at `except`. */
static struct run longest_run(struct run within, comparer *compare, const struct vote *except)
{
	struct run longest = { 0 };

	for_each_run(run, within, compare)
		if (run.count > longest.count && run.first != except)
			longest = run;
	return longest;
}

static void mark_mtus(struct run place)
{
	struct run usual = longest_run(place, compare_places_then_mtus, NULL);

	for (size_t i = 0; usual.first && i < place.count; i++)
		if (place.first[i].port->mtu != usual.first->port->mtu)
			place.first[i].port->usual_mtu = usual.first->port->mtu;
}

/* Up wins a tie. */
static void mark_ipoib(struct run place)
{
	size_t up = 0;

	for (size_t i = 0; i < place.count; i++)
		up += place.first[i].port->ipoib == IPOIB_UP;
	for (size_t i = 0; i < place.count; i++)
		place.first[i].port->has_unusual_ipoib =
			(place.first[i].port->ipoib == IPOIB_UP) != (2 * up >= place.count);
}

/*
 * Of the nodes on a subnet, most must have it on the same rail. Racks with subnets of their own are so kept apart.
 */
static void mark_misplaced(struct run subnet)
{
	size_t nodes = 0;

	for (size_t i = 0; i < subnet.count; i++)
		nodes += !subnet.first[i].is_repeat;
	for_each_run(place, subnet, compare_places) {
		struct run rival = 2 * place.count <= nodes ? longest_run(subnet, compare_places, place.first)
							    : (struct run){ 0 };

		for (size_t i = 0; rival.count > 0 && i < place.count; i++)
			place.first[i].port->usual_port = rival.first->port->name;
	}
}

/* Where each port has a subnet of its own, as on routed RoCE, none is usual. */
static void mark_strays(struct run place)
{
	struct run usual = longest_run(place, compare_subnets, NULL);

	if (usual.count < 2 || 2 * usual.count <= place.count)
		return;
	for_each_run(subnet, place, compare_subnets) {
		bool is_stray = subnet.count == 1 || ODDS * subnet.count <= usual.count;

		for (size_t i = 0; is_stray && i < subnet.count; i++)
			subnet.first[i].port->usual_subnet = usual.first->port->subnet;
	}
}

static unsigned count_rails(const struct profile *node, bool with_subnet)
{
	unsigned count = 0;

	for (unsigned i = 0; i < node->port_count; i++)
		count += node->ports[i].part == PART_RAIL && (!with_subnet || node->ports[i].subnet[0]);
	return count;
}

static bool repeats_subnet(const struct vote *first, const struct port_profile *port, const struct vote *end)
{
	while (first < end && strcmp(first->port->subnet, port->subnet) != 0)
		first++;
	return first < end;
}

static bool has_a_say(const struct port_profile *port, enum topic topic)
{
	if (topic == TOPIC_SUBNET)
		return port->subnet[0];
	return topic == TOPIC_MTU ? port->mtu > 0 : port->ipoib != IPOIB_UNKNOWN;
}

/* On a node that has lost a rail the others have moved up, so they have no place. Returns the end of the votes. */
static struct vote *cast_votes(const struct profile *node, enum topic topic, struct vote *first)
{
	bool on_subnets = topic == TOPIC_SUBNET;
	bool is_whole = count_rails(node, on_subnets) == count_rails(node->standard, false);
	int rails[LAYER_OTHER + 1] = { 0 };
	struct vote *end = first;

	for_each_port_profile(port, node) {
		int rail = port->part == PART_RAIL ? rails[port->layer]++ : -1;
		bool has_place = rail >= 0 ? is_whole : !on_subnets && port->part != PART_NONE;

		if (has_place && has_a_say(port, topic)) {
			*end = (struct vote){ port, rail, on_subnets && repeats_subnet(first, port, end) };
			end++;
		}
	}
	return end;
}

int peers_compare(const struct profile *const nodes[], size_t count)
{
	static const struct {
		enum topic topic;
		comparer *sort, *divide;
		void (*mark)(struct run run);
	} polls[] = {
		{ TOPIC_MTU, compare_places_then_mtus, compare_places, mark_mtus },
		{ TOPIC_IPOIB, compare_places, compare_places, mark_ipoib },
		{ TOPIC_SUBNET, compare_subnets_then_places, compare_subnets, mark_misplaced },
		{ TOPIC_SUBNET, compare_places_then_subnets, compare_places, mark_strays },
	};
	size_t room = 1;

	for (size_t i = 0; i < count; i++)
		room += nodes[i]->port_count;
	struct vote *votes = calloc(room, sizeof(*votes));

	if (!votes)
		return -1;
	for (size_t poll = 0; poll < ARRAY_SIZE(polls); poll++) {
		struct vote *end = votes;

		for (size_t i = 0; i < count; i++)
			end = cast_votes(nodes[i], polls[poll].topic, end);
		struct run all = { votes, (size_t)(end - votes) };

		qsort(votes, all.count, sizeof(*votes), polls[poll].sort);
		for_each_run(run, all, polls[poll].divide)
			polls[poll].mark(run);
	}
	free(votes);
	return 0;
}
