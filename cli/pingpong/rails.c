/*
 * A node of the commonest kind lays out the rails, and the others are matched to it. A subnet that this node does
 * not have says nothing, since routed RoCE has one for each leaf switch or even for each port.
 */
#include "cli/pingpong/judge.h"

#include <limits.h>

#include "cli/common/allocated.h"

#define NO_RAIL UINT_MAX

/* What a port must have in common with another, to be put on its rail. */
enum likeness {
	SAME_SUBNET,
	SAME_LAYER,
};

static bool is_like(const struct job_port *port, const struct job_port *model, enum likeness like)
{
	return port->layer == model->layer &&
	       (like == SAME_LAYER || (port->subnet[0] && strcmp(port->subnet, model->subnet) == 0));
}

/* Equal for nodes with the same subnets in the same order, and larger where more of the ports could be opened. */
static int64_t layout_of(const struct job_node *node)
{
	int64_t opened = 0;
	uint32_t layout = HASH_START;

	for_each_in(port, node->ports, node->port_count) {
		opened += port->mtu != 0;
		layout = text_hash(layout, &port->layer, sizeof(port->layer));
		layout = text_hash(layout, port->subnet, strlen(port->subnet) + 1);
	}
	return opened << 32 | layout;
}

static const struct job_node *find_model(const struct testbed *testbed, int64_t *values)
{
	size_t count = 0;
	unsigned times;

	for_each_in(node, testbed->nodes, testbed->node_count)
		if (node->port_count)
			values[count++] = node->port_count;
	int64_t port_count = testbed_commonest(values, count, &times);

	count = 0;
	for_each_in(node, testbed->nodes, testbed->node_count)
		if (node->port_count == port_count)
			values[count++] = layout_of(node);
	int64_t layout = testbed_commonest(values, count, &times);

	for_each_in(node, testbed->nodes, testbed->node_count)
		if (port_count && node->port_count == port_count && layout_of(node) == layout)
			return node;
	return NULL;
}

static bool is_open_to(const struct testbed *testbed, unsigned rail, const struct job_port *port,
		       enum likeness like)
{
	if (!is_like(port, testbed->rails[rail].model, like))
		return false;
	for (unsigned i = 0; i < port->node->port_count; i++)
		if (port->node->ports[i].rail == rail)
			return false;
	return true;
}

/* Whether the node has just as many such ports left as there are rails for them, so that order settles it. */
static bool counts_agree(const struct testbed *testbed, const struct job_port *port, enum likeness like)
{
	int surplus = 0;

	for (unsigned i = 0; i < port->node->port_count; i++)
		surplus += port->node->ports[i].rail == NO_RAIL && is_like(&port->node->ports[i], port, like);
	for (unsigned rail = 0; rail < testbed->rail_count; rail++)
		surplus -= is_open_to(testbed, rail, port, like);
	return surplus == 0;
}

/* What picks one of several rails that a port could be on, from the surest to the last resort. */
enum clue {
	CLUE_ORDER,
	CLUE_NAME,
	CLUE_PLACE,
	CLUE_NONE,
};

static bool is_pointed_at(const struct testbed *testbed, unsigned rail, const struct job_port *port, enum clue clue)
{
	if (clue == CLUE_NAME)
		return strcmp(port->name, testbed->rails[rail].model->name) == 0;
	return clue != CLUE_PLACE || rail == (unsigned)(port - port->node->ports);
}

static void match(const struct testbed *testbed, struct job_node *node, enum likeness like)
{
	for (enum clue clue = CLUE_ORDER; clue <= CLUE_NONE; clue++)
		for_each_in(port, node->ports, node->port_count) {
			if (port->rail != NO_RAIL || (clue == CLUE_ORDER && !counts_agree(testbed, port, like)))
				continue;
			for (unsigned rail = 0; port->rail == NO_RAIL && rail < testbed->rail_count; rail++)
				if (is_pointed_at(testbed, rail, port, clue) &&
				    is_open_to(testbed, rail, port, like))
					port->rail = rail;
		}
}

/* InfiniBand fabrics that have nothing to do with each other mostly keep the same default prefix. */
static bool is_guess(const struct testbed *testbed, const struct job_port *port)
{
	unsigned rails = 0, ports = 0;

	if (port->node->port_count == testbed->model->port_count)
		return false;
	for (unsigned rail = 0; rail < testbed->rail_count; rail++)
		rails += is_like(port, testbed->rails[rail].model, SAME_SUBNET);
	for (unsigned i = 0; i < port->node->port_count; i++)
		ports += is_like(port, &port->node->ports[i], SAME_SUBNET);
	return rails != 1 || ports != 1 || !is_like(port, testbed->rails[port->rail].model, SAME_SUBNET);
}

static void place_node(struct testbed *testbed, struct job_node *node)
{
	for (unsigned i = 0; i < node->port_count; i++)
		node->ports[i].rail = NO_RAIL;
	match(testbed, node, SAME_SUBNET);
	match(testbed, node, SAME_LAYER);
	for_each_in(port, node->ports, node->port_count) {
		if (port->rail == NO_RAIL) {
			port->rail = testbed->rail_count++;
			testbed->rails[port->rail].model = port;
		}
		testbed->ports[testbed->port_count++] = port;
	}
	for_each_in(port, node->ports, node->port_count)
		port->rail_is_guessed = is_guess(testbed, port);
}

static int compare_ports(const void *one, const void *other)
{
	const struct job_port *a = *(struct job_port *const *)one, *b = *(struct job_port *const *)other;

	if (a->rail != b->rail)
		return COMPARE(a->rail, b->rail);
	int leaves = strverscmp(a->node->leaf, b->node->leaf);

	return leaves ? leaves : COMPARE(a->node, b->node);
}

static void list_ports(struct testbed *testbed)
{
	qsort(testbed->ports, testbed->port_count, sizeof(struct job_port *), compare_ports);
	for (unsigned i = 0; i < testbed->port_count; i++) {
		struct rail *rail = &testbed->rails[testbed->ports[i]->rail];

		if (rail->count == 0)
			rail->ports = &testbed->ports[i];
		testbed->ports[i]->place = rail->count++;
	}
}

void rails_assign(struct testbed *testbed)
{
	int64_t *values = allocated(calloc(testbed->node_count + 1, sizeof(*values)));
	size_t total = 1;

	for_each_in(node, testbed->nodes, testbed->node_count)
		total += node->port_count;
	testbed->ports = allocated(calloc(total, sizeof(struct job_port *)));
	testbed->rails = allocated(calloc(total, sizeof(*testbed->rails)));
	testbed->model = find_model(testbed, values);
	free(values);
	if (!testbed->model)
		return;

	/* Odd nodes come last, as the rails that they add would leave the others a choice. */
	place_node(testbed, &testbed->nodes[testbed->model - testbed->nodes]);
	for_each_in(node, testbed->nodes, testbed->node_count)
		if (node != testbed->model && node->port_count == testbed->model->port_count)
			place_node(testbed, node);
	for_each_in(node, testbed->nodes, testbed->node_count)
		if (node->port_count != testbed->model->port_count)
			place_node(testbed, node);
	list_ports(testbed);
}
