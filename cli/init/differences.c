/* Finds the nodes whose ports differ from most of their group's. No node can tell that alone. */
#include "cli/init/init.h"

#include "cli/common/allocated.h"

/* Ports that agree in `key` vote on `value`. Those that are outnumbered by the odds are named. */
static const struct poll {
	enum trait topic, key, value;
	size_t odds;
	const char *noun, *advice;
} polls[] = {
	{ TRAIT_BOARD, TRAIT_PLACE, TRAIT_BOARD, 1, "board", "" },
	{ TRAIT_FIRMWARE, TRAIT_BOARD, TRAIT_FIRMWARE, 1, "firmware", "" },
	{ TRAIT_MTU, TRAIT_PLACE, TRAIT_MTU, 1, "MTU", "; large messages may be lost" },
	{ TRAIT_IPOIB, TRAIT_PLACE, TRAIT_IPOIB, 1, "IPoIB", "; NCCL and rdma_cm can hang between such nodes" },
	{ TRAIT_PKEYS, TRAIT_PLACE, TRAIT_PKEYS, 1, "partition keys", "; jobs may not reach the others" },

	/* Rails may share a subnet, and a small rack may have its own, so these need longer odds. */
	{ TRAIT_SUBNET, TRAIT_SUBNET, TRAIT_PLACE, 2, "subnet", "; check the cables and the addresses" },
	{ TRAIT_SUBNET, TRAIT_PLACE, TRAIT_SUBNET, 3, "subnet", "; check the cables and the addresses" },
};

struct vote {
	const char *key, *value, *port; /* the key first, for array_by_name() */
	struct init_node *node;
};

/* The highest value first, so that the newest firmware or the largest MTU wins a tie. */
static int compare_votes(const void *one, const void *other)
{
	int order = array_by_name(one, other);

	return order ? order : strverscmp(((const struct vote *)other)->value, ((const struct vote *)one)->value);
}

/* A node's remark is on the first of its ports that differs. */
static void remark_on(const struct poll *poll, const struct vote *odd, const struct vote *usual)
{
	char *remark = odd->node->remark;
	const size_t size = sizeof(odd->node->remark);

	if (remark[0] && odd->node->odd_port <= odd->port)
		return;
	odd->node->odd_port = odd->port;
	if (poll->value == TRAIT_PLACE)
		text_format(remark, size,
			    "another order of subnets: %s is on subnet %s, which its peers have on %s", odd->port,
			    odd->key, usual->port);
	else if (poll->value == TRAIT_IPOIB)
		text_format(remark, size, "IPoIB is %s on %s, unlike on its peers", odd->value, odd->port);
	else
		text_format(remark, size, "%s %s on %s, where its peers have %s", poll->noun, odd->value, odd->port,
			    usual->value);
	text_append(remark, size, "%s", poll->advice);
}

static void count_votes(const struct poll *poll, const struct vote *votes, size_t count)
{
	size_t usual = 0, most = 0;

	for_each_run(at, length, votes, count, compare_votes) {
		usual = length > most ? at : usual;
		most = MAX(most, length);
	}
	for_each_run(at, length, votes, count, compare_votes)
		if (at != usual && most >= poll->odds * length)
			for_each_in(odd, votes + at, length)
				remark_on(poll, odd, &votes[usual]);
}

/* On a node that has lost a rail the others have moved up, so their subnets cannot be compared. */
static bool has_a_say(const struct poll *poll, const struct init_node *node, const struct init_port *port)
{
	if (poll->topic == TRAIT_SUBNET && (port->part != PART_COUNTED || node->will_fail))
		return false;
	return port->traits[poll->key][0] && port->traits[poll->value][0];
}

static void take_poll(const struct poll *poll, struct node_set group)
{
	struct vote *votes = NULL;
	size_t count = 0;

	for_each_in(node, group.nodes, group.count)
		for_each_in(port, (*node)->ports, (*node)->port_count)
			if (has_a_say(poll, *node, port))
				*ARRAY_APPEND(votes, count) =
					(struct vote){ port->traits[poll->key], port->traits[poll->value],
						       port->name, *node };
	ARRAY_SORT(votes, count, compare_votes);
	for_each_run(at, length, votes, count, array_by_name)
		count_votes(poll, votes + at, length);
	free(votes);
}

void init_differences_remark(struct node_set group, enum trait trait)
{
	for (const struct poll *poll = polls; poll < polls + ARRAY_SIZE(polls); poll++)
		if (poll->topic == trait)
			take_poll(poll, group);
}
