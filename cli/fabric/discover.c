/* libibnetdisc finds nodes in a table of 137 lists, so its time grows with the square of the subnet. */
#include "cli/fabric/subnet.h"

#include <infiniband/umad.h>

#include "probe/port_query.h"
#include "util/child.h"

#define LONGEST_SWEEP (10 * MINUTE)
#define BATCH_SIZE (2 * (UINT8_MAX + 1)) /* two queries for each of a node's ports */
#define COUNTER_BATCH 32
#define IS_SILENT "does not answer, as under an M_Key"

static const struct retry retry = { 500, 3 };

struct discovery {
	const struct discover_start *start;
	struct subnet *subnet;
	struct mads mads;
	size_t count;
	struct mad queries[BATCH_SIZE];
	struct subnet_port *subjects[BATCH_SIZE]; /* the port that each query is about */
};

static void enqueue(struct discovery *discovery, struct subnet_port *subject, struct mad query)
{
	discovery->subjects[discovery->count] = subject;
	discovery->queries[discovery->count++] = query;
}

/* Asks all that is queued, and passes on each answer. Returns how many there were. */
static size_t ask(struct discovery *discovery,
		  void (*take)(struct discovery *discovery, struct subnet_port *subject, struct mad *query))
{
	size_t answered = 0;

	mads_ask(&discovery->mads, discovery->queries, discovery->count, retry);
	for (size_t i = 0; i < discovery->count; i++) {
		if (discovery->queries[i].outcome == OUTCOME_ANSWERED) {
			take(discovery, discovery->subjects[i], &discovery->queries[i]);
			answered++;
		}
	}
	discovery->count = 0;
	return answered;
}

/* The route that ends by leaving through a port, or the empty one for NULL. One that is too long is never sent. */
static ib_dr_path_t route_through(const struct subnet_port *exit)
{
	ib_dr_path_t path = { 0 };

	for (const struct subnet_port *hop = exit; hop; hop = hop->node->reached_by)
		path.cnt++;
	for (int hop = path.cnt; exit && path.cnt < IB_SUBNET_PATH_HOPS_MAX; exit = exit->node->reached_by)
		path.p[hop--] = (uint8_t)exit->number;
	return path;
}

static void take_detail(struct discovery *discovery, struct subnet_port *port, struct mad *query)
{
	if (query->attribute == IB_ATTR_NODE_DESC)
		subnet_describe(port->node, query->answer);
	else
		port->info = decode_port(query->answer, decode_abilities(query->answer));
}

/* A switch's ports are read when the walk reaches it. An adapter tells only of the port that it is reached by. */
static void enqueue_details(struct discovery *discovery, struct subnet_port *port,
			    const struct subnet_port *through)
{
	ib_dr_path_t path = route_through(through);

	if (port->node->reached_by == through)
		enqueue(discovery, port, mads_directed(&path, IB_ATTR_NODE_DESC, 0));
	if (!subnet_is_switch(port->node))
		enqueue(discovery, port, mads_directed(&path, IB_ATTR_PORT_INFO, port->number));
}

/* Port 0 comes first, and speaks for the others. Without it an HDR link would pass for SDR. */
static void take_switch_port(struct discovery *discovery, struct subnet_port *port, struct mad *query)
{
	if (query->attribute == IB_ATTR_SWITCH_INFO)
		port->node->has_enhanced_port_0 = decode_has_enhanced_port_0(query->answer);
	if (query->attribute != IB_ATTR_PORT_INFO || discovery->queries[0].outcome != OUTCOME_ANSWERED)
		return;
	port->info = decode_port(query->answer, decode_abilities(discovery->queries[0].answer));
	port->info.lid = port->node->ports[0].info.lid;
	port->info.is_sm &= port->number == 0;
}

static void read_switch(struct discovery *discovery, struct subnet_node *node)
{
	ib_dr_path_t path = route_through(node->reached_by);

	for (unsigned number = 0; number <= node->info.port_count; number++)
		enqueue(discovery, &node->ports[number], mads_directed(&path, IB_ATTR_PORT_INFO, number));
	enqueue(discovery, node->ports, mads_directed(&path, IB_ATTR_SWITCH_INFO, 0));
	ask(discovery, take_switch_port);
}

static void take_neighbour(struct discovery *discovery, struct subnet_port *port, struct mad *query)
{
	struct node_info info = decode_node(query->answer);
	struct subnet_node *node = subnet_find(discovery->subnet, info.guid);

	/* It has a peer by now if a cable joins two ports of this very switch. */
	if (port->peer || info.entry == 0 || info.entry > info.port_count ||
	    (!node && !(node = subnet_add(discovery->subnet, info, port))))
		return;
	port->leads_to_twin = info.entry > node->info.port_count || node->ports[info.entry].peer ||
			      &node->ports[info.entry] == port;
	if (port->leads_to_twin)
		return;
	port->peer = &node->ports[info.entry];
	port->peer->peer = port;
	port->peer->guid = info.entry_guid;
}

static void follow_links(struct discovery *discovery, struct subnet_node *node)
{
	struct subnet_port *followed[UINT8_MAX];
	size_t count = 0;

	for_each_in(port, node->ports + 1, node->info.port_count) {
		ib_dr_path_t path = route_through(port);

		if (port->peer || port->info.state <= STATE_DOWN)
			continue;
		enqueue(discovery, port, mads_directed(&path, IB_ATTR_NODE_INFO, 0));
		followed[count++] = port;
	}
	ask(discovery, take_neighbour);
	for (size_t i = 0; i < count; i++)
		if (followed[i]->peer)
			enqueue_details(discovery, followed[i]->peer, followed[i]);
	ask(discovery, take_detail);
}

static void take_counters(struct discovery *discovery, struct subnet_port *port, struct mad *query)
{
	decode_counters(query->answer, port->counters);
	port->has_counters = true;
}

/* Where most ports are silent, as from outside their partition, to wait for each would take hours. */
static void read_counters(struct discovery *discovery)
{
	struct subnet *subnet = discovery->subnet;
	size_t asked = 0, answered = 0;

	for (unsigned i = 0; i < subnet->port_count && asked <= 2 * answered + COUNTER_BATCH; i++) {
		struct subnet_port *port = &subnet->ports[i];

		if (port->number > 0 && port->info.state == STATE_ACTIVE && port->info.lid)
			enqueue(discovery, port, mads_counters(port->info.lid, port->number));
		if (discovery->count == COUNTER_BATCH || i + 1 == subnet->port_count) {
			asked += discovery->count;
			answered += ask(discovery, take_counters);
		}
	}
}

static void take_own_node(struct discovery *discovery, struct subnet_port *unused, struct mad *query)
{
	struct node_info info = decode_node(query->answer);

	if (info.entry <= info.port_count)
		subnet_add(discovery->subnet, info, NULL);
}

static int walk(struct discovery *discovery)
{
	struct subnet *subnet = discovery->subnet;
	struct subnet_node *own = subnet->nodes;

	enqueue(discovery, NULL, mads_directed(&(ib_dr_path_t){ 0 }, IB_ATTR_NODE_INFO, 0));
	ask(discovery, take_own_node);
	if (subnet->node_count == 0)
		return error_set(&subnet->trouble, "%s " IS_SILENT, subnet->local_port);
	struct subnet_port *port = &own->ports[subnet_is_switch(own) ? 0 : own->info.entry];
	port->guid = own->info.entry_guid;
	enqueue_details(discovery, port, NULL);
	ask(discovery, take_detail);

	for_each_in(node, subnet->nodes, subnet->node_count) {
		if (subnet->trouble.text[0])
			return -1;
		if (subnet_is_switch(node))
			read_switch(discovery, node);
		if (subnet_is_switch(node) || node == own)
			follow_links(discovery, node);
	}
	if (port->info.state <= STATE_DOWN && subnet->node_count == 1)
		return error_set(&subnet->trouble, "%s %s", subnet->local_port,
				 port->info.state == STATE_DOWN ? "is DOWN, so no subnet can be seen from it"
								: IS_SILENT);
	read_counters(discovery);
	subnet->sm_lid = port->info.sm_lid;
	subnet->sm = port_query_sm(&discovery->mads, subnet->sm_lid, SM_RETRY);
	return 0;
}

static void open_and_walk(void *context)
{
	struct discovery *discovery = context;
	const struct discover_start *start = discovery->start;
	struct subnet *subnet = discovery->subnet;
	char device[NAME_SIZE];
	umad_port_t port = { 0 };
	int error;

	if (umad_get_port(start->device[0] ? start->device : NULL, (int)start->port, &port) < 0 &&
	    (!start->is_a_guess || umad_get_port(NULL, 0, &port) < 0)) {
		error_set(&subnet->trouble, "libibumad finds no %sInfiniBand port",
			  start->is_a_guess ? "" : "such ");
		return;
	}
	umad_release_port(&port);
	text_clean(device, sizeof(device), port.ca_name);
	text_format(subnet->local_port, sizeof(subnet->local_port), "%s:%d", device, port.portnum);

	if (port_query_is_multi_plane(NULL, port.ca_name, (unsigned)port.portnum)) {
		error_set(&subnet->trouble, "%s is a multi-plane port; name its smi device instead",
			  subnet->local_port);
	} else if ((error = mads_open(&discovery->mads, port.ca_name, (unsigned)port.portnum))) {
		error_set(&subnet->trouble, "cannot open %s for MADs, which takes root and the ib_umad module: %s",
			  subnet->local_port, strerror(error));
	} else {
		walk(discovery);
		mads_close(&discovery->mads);
	}
}

void discover_subnet(const struct discover_start *start, struct subnet *subnet)
{
	struct discovery discovery = { .start = start, .subnet = subnet };

	subnet->taken = clock_uptime();
	if (!child_run_silent(open_and_walk, &discovery, subnet->taken + LONGEST_SWEEP))
		error_set(&subnet->trouble, "the sweep crashed, or did not end in %s",
			  text_span(LONGEST_SWEEP).text);
	if (!subnet->trouble.text[0])
		subnet_group_hosts(subnet); /* not in the child, which has no stderr for "out of memory" */
}
