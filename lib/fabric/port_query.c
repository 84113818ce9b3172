#include "fabric/port_query.h"

#include <errno.h>
#include <fcntl.h>

#include "fabric/decode.h"
#include "util/file.h"

#define IS_SM_DISABLED 0x400

struct asking {
	const struct port_request *request;
	struct mads mads;
	ib_dr_path_t one_hop;
	struct mad query;
};

bool port_query_is_multi_plane(const char *root, const char *device, unsigned port)
{
	struct path path;
	char text[32];

	text_format(path.text, sizeof(path.text), "%s/sys/class/infiniband/%s/ports/%u/cap_mask", root ? root : "",
		    device, port);
	file_read_value(AT_FDCWD, path.text, text, sizeof(text));
	int64_t mask = text_number(text, 16);
	return mask >= 0 && mask & IS_SM_DISABLED;
}

/* Where the manager has died, its host's kernel refuses the query in its stead. */
enum test_result port_query_sm(struct mads *mads, unsigned lid, struct retry retry)
{
	struct mad query = mads_sm(lid);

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

/*
 * Under an M_Key every query meets silence and sends the manager a trap, so the first silence ends the asking.
 * Returns whether all was answered, for only then does the manager's silence mean anything.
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
	}
	query->answered = true;
	if (!ask_port(asking, &asking->one_hop, node.entry, &far))
		return false;
	query->enabled_lanes = decode_enabled_lanes(own->widths, far.widths);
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
	} else {
		query->error = asking.query.outcome == OUTCOME_SILENT ? ETIMEDOUT : ECONNREFUSED;
	}
	mads_close(&asking.mads);
}
