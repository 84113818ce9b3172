#include "probe/port_query.h"

#include <errno.h>
#include <fcntl.h>

#include "probe/decode.h"
#include "util/file.h"

#define IS_SM_DISABLED 0x400

struct asking {
	const struct port_request *request;
	struct mads mads;
	ib_dr_path_t one_hop;
	unsigned switch_ports;
	struct mad query;
};

bool port_query_is_multi_plane(const char *root, const char *device, unsigned port)
{
	struct path path =
		file_path_format("%s/sys/class/infiniband/%s/ports/%u/cap_mask", root ? root : "", device, port);
	char text[32];

	file_read_value(AT_FDCWD, path.text, text, sizeof(text));
	int64_t mask = text_number(text, 16);
	return mask >= 0 && mask & IS_SM_DISABLED;
}

/* A refusal counts as a failure, since it comes from the kernel of a host whose subnet manager has died. */
enum test_result port_query_sm(struct mads *mads, unsigned lid, struct retry retry)
{
	struct mad query = { .route = ROUTE_BY_LID, .to.lid = (int)lid, .attribute = IB_ATTR_SMINFO };

	if (lid)
		mads_ask(mads, &query, 1, retry);
	return query.outcome == OUTCOME_ANSWERED || query.outcome == OUTCOME_BUSY ? TEST_PASSED : TEST_FAILED;
}

/* Returns the answer, which lasts until the next query, or NULL. */
static uint8_t *ask(struct asking *asking, struct mad query)
{
	asking->query = query;
	mads_ask(&asking->mads, &asking->query, 1, asking->request->retry);
	return asking->query.outcome == OUTCOME_ANSWERED ? asking->query.answer : NULL;
}

static bool ask_port(struct asking *asking, const ib_dr_path_t *path, unsigned port, struct port_info *info)
{
	uint8_t *answer = ask(asking, mads_directed(path, IB_ATTR_PORT_INFO, port));

	if (answer)
		*info = decode_port(answer, (struct abilities){ 0 });
	return answer;
}

static void ask_counters(struct asking *asking, struct port_query *query)
{
	struct port_info management;

	if (!ask_port(asking, &asking->one_hop, 0, &management) || !management.lid)
		return;
	uint8_t *answer = ask(asking, mads_counters(management.lid, query->remote.port));
	if (answer)
		decode_counters(answer, query->counters);
	query->has_counters = answer;
}

/* One try each, since a host that hangs must not use up the time of this node's other ports. */
static void ask_all(struct asking *asking, struct mad *queries, size_t count)
{
	mads_ask(&asking->mads, queries, count, (struct retry){ asking->request->retry.timeout, 1 });
}

/* Asks which of the switch's ports have a link, which of those lead to an adapter, and what each calls itself. */
static unsigned count_hosts(struct asking *asking, unsigned own_port)
{
	struct mad queries[UINT8_MAX];
	size_t ports = 0, links = 0, adapters = 0;
	unsigned hosts = 1;

	for (unsigned port = 1; port <= asking->switch_ports; port++)
		if (port != own_port)
			queries[ports++] = mads_directed(&asking->one_hop, IB_ATTR_PORT_INFO, port);
	ask_all(asking, queries, ports);
	for (struct mad *each = queries; each < queries + ports; each++) {
		ib_dr_path_t two_hops = { .cnt = 2, .p = { 0, asking->one_hop.p[1], (uint8_t)each->port } };

		if (each->outcome != OUTCOME_ANSWERED)
			return 0;
		if (decode_port(each->answer, (struct abilities){ 0 }).state > STATE_DOWN)
			queries[links++] = mads_directed(&two_hops, IB_ATTR_NODE_INFO, 0);
	}
	ask_all(asking, queries, links);
	for (struct mad *each = queries; each < queries + links; each++)
		if (each->outcome == OUTCOME_ANSWERED && decode_node(each->answer).kind == NODE_ADAPTER)
			queries[adapters++] = mads_directed(&each->to.drpath, IB_ATTR_NODE_DESC, 0);
	ask_all(asking, queries, adapters);
	for (struct mad *each = queries; each < queries + adapters; each++)
		hosts += !decode_is_aggregation_node(each->answer);
	return MIN(hosts, UINT8_MAX);
}

/*
 * With an M_Key set, each query goes unanswered and sends the manager a trap, so we stop at the first silence.
 * Returns whether all were answered. If not, silence from the manager would prove nothing.
 */
static bool query_remote_port(struct asking *asking, struct port_info *own, struct port_query *query)
{
	struct port_info far;
	uint8_t *answer;

	if (!ask_port(asking, &(ib_dr_path_t){ 0 }, asking->request->port, own) ||
	    !(answer = ask(asking, mads_directed(&asking->one_hop, IB_ATTR_NODE_INFO, 0))))
		return false;
	struct node_info node = decode_node(answer);

	if (node.kind == NODE_SWITCH && node.entry) {
		if (!(answer = ask(asking, mads_directed(&asking->one_hop, IB_ATTR_NODE_DESC, 0))))
			return false;
		decode_name(answer, node.guid, query->remote.name);
		query->remote.port = node.entry;
		asking->switch_ports = node.port_count;
	}
	query->answered = true;
	if (!ask_port(asking, &asking->one_hop, node.entry, &far))
		return false;
	query->enabled_lanes = decode_widest(own->widths & far.widths);
	return true;
}

void port_query_run(const struct port_request *request, struct port_query *query)
{
	struct asking asking = { .request = request, .one_hop = { .cnt = 1, .p = { 0, (uint8_t)request->port } } };
	struct port_info own;

	if (port_query_is_multi_plane(request->root, request->device, request->port))
		return;
	query->error = mads_open(&asking.mads, request->device, request->port);
	if (query->error)
		return;
	if (query_remote_port(&asking, &own, query)) {
		if (request->counters && query->remote.port && own.state == STATE_ACTIVE)
			ask_counters(&asking, query);
		query->sm_lid = own.sm_lid;
		if (request->sm)
			query->sm = port_query_sm(&asking.mads, own.sm_lid, request->sm_retry);
		if (request->hosts && query->remote.port && own.state == STATE_ACTIVE)
			query->remote.hosts = count_hosts(&asking, query->remote.port);
	} else {
		query->error = asking.query.outcome == OUTCOME_SILENT ? ETIMEDOUT : ECONNREFUSED;
	}
	mads_close(&asking.mads);
}
