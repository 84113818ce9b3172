#include "probe/loopback.h"

#include <arpa/inet.h>
#include <errno.h>
#include <infiniband/verbs.h>
#include <string.h>

#include "util/macros.h"

#define MESSAGE "ib-check"
#define LONGEST_FLIGHT (2 * SECOND)
#define FULL_MEMBER 0x8000
#define ACK_TIMEOUT 14 /* 67 ms */
#define RETRIES 6

struct loop {
	struct port_query *query;
	uint8_t port;
	struct ibv_port_attr attributes;
	struct ibv_context *context;
	struct ibv_pd *domain;
	struct ibv_mr *region;
	struct ibv_cq *completions;
	struct ibv_qp *pair;
	struct {
		char sent[sizeof(MESSAGE)], received[sizeof(MESSAGE)];
	} memory;
};

static int fail(const struct loop *loop, const char *action, const char *cause)
{
	text_format(loop->query->loopback_trouble, sizeof(loop->query->loopback_trouble), "cannot %s (%s)", action,
		    cause);
	loop->query->loopback = TEST_FAILED;
	return -1;
}

static int open_device(struct loop *loop, struct ibv_device *device)
{
	if (!(loop->context = ibv_open_device(device)))
		return fail(loop, "be opened", strerror(errno));
	int error = ibv_query_port(loop->context, loop->port, &loop->attributes);
	if (error)
		return fail(loop, "be queried", strerror(error));
	if (!(loop->domain = ibv_alloc_pd(loop->context)) ||
	    !(loop->region = ibv_reg_mr(loop->domain, &loop->memory, sizeof(loop->memory), IBV_ACCESS_LOCAL_WRITE)))
		return fail(loop, "register memory", strerror(errno));
	return 0;
}

/* A limited member of a partition cannot talk even to itself. Returns -1 if the port is a full member of none. */
static int find_partition(const struct loop *loop)
{
	for (int index = 0; index < loop->attributes.pkey_tbl_len; index++) {
		__be16 key;

		if (ibv_query_pkey(loop->context, loop->port, index, &key) == 0 && ntohs(key) > FULL_MEMBER)
			return index;
	}
	return -1;
}

/* InfiniBand goes by LID, and RoCE by the GID of an IP address. Returns -1 if there is none. */
static int find_address(const struct loop *loop, struct ibv_ah_attr *address)
{
	bool infiniband = loop->attributes.link_layer == IBV_LINK_LAYER_INFINIBAND;

	*address = (struct ibv_ah_attr){ .dlid = loop->attributes.lid, .port_num = loop->port };
	if (infiniband && !(loop->attributes.flags & IBV_QPF_GRH_REQUIRED))
		return 0;
	for (int index = 0; index < loop->attributes.gid_tbl_len && index <= UINT8_MAX; index++) {
		union ibv_gid gid;

		if (ibv_query_gid(loop->context, loop->port, index, &gid) != 0 || !gid.global.interface_id ||
		    (!infiniband && gid.raw[0] == 0xfe && gid.raw[1] == 0x80))
			continue;
		address->is_global = 1;
		address->grh =
			(struct ibv_global_route){ .dgid = gid, .sgid_index = (uint8_t)index, .hop_limit = 1 };
		return 0;
	}
	return -1;
}

static int make_pair(struct loop *loop)
{
	struct ibv_qp_init_attr wanted = {
		.cap = { .max_send_wr = 1, .max_recv_wr = 1, .max_send_sge = 1, .max_recv_sge = 1 },
		.qp_type = IBV_QPT_RC,
		.sq_sig_all = 1,
	};

	wanted.send_cq = wanted.recv_cq = loop->completions = ibv_create_cq(loop->context, 2, NULL, NULL, 0);
	if (!loop->completions || !(loop->pair = ibv_create_qp(loop->domain, &wanted)))
		return fail(loop, "make a queue pair", strerror(errno));
	return 0;
}

static int connect_pair(const struct loop *loop, int partition, const struct ibv_ah_attr *address)
{
	static const struct {
		enum ibv_qp_state state;
		int fields;
	} steps[] = {
		{ IBV_QPS_INIT, IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS },
		{ IBV_QPS_RTR, IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
				       IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER },
		{ IBV_QPS_RTS,
		  IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_SQ_PSN | IBV_QP_MAX_QP_RD_ATOMIC },
	};
	struct ibv_qp_attr settings = {
		.pkey_index = (uint16_t)partition,
		.port_num = loop->port,
		.ah_attr = *address,
		.path_mtu = loop->attributes.active_mtu,
		.dest_qp_num = loop->pair->qp_num,
		.timeout = ACK_TIMEOUT,
		.retry_cnt = RETRIES,
	};

	for (size_t i = 0; i < ARRAY_SIZE(steps); i++) {
		settings.qp_state = steps[i].state;
		int error = ibv_modify_qp(loop->pair, &settings, IBV_QP_STATE | steps[i].fields);
		if (error)
			return fail(loop, "connect a queue pair", strerror(error));
	}
	return 0;
}

static int post(struct loop *loop)
{
	struct ibv_sge from = { (uintptr_t)loop->memory.sent, sizeof(MESSAGE), loop->region->lkey };
	struct ibv_sge to = { (uintptr_t)loop->memory.received, sizeof(MESSAGE), loop->region->lkey };
	struct ibv_send_wr send = { .sg_list = &from, .num_sge = 1, .opcode = IBV_WR_SEND }, *bad_send;
	struct ibv_recv_wr receive = { .sg_list = &to, .num_sge = 1 }, *bad_receive;
	int error = ibv_post_recv(loop->pair, &receive, &bad_receive);

	if (!error)
		error = ibv_post_send(loop->pair, &send, &bad_send);
	return error ? fail(loop, "send", strerror(error)) : 0;
}

static int await_both_ends(const struct loop *loop)
{
	int64_t deadline = clock_uptime() + LONGEST_FLIGHT;

	for (int completed = 0; completed < 2;) {
		bool late = clock_uptime() > deadline;
		struct ibv_wc completion;
		int count = ibv_poll_cq(loop->completions, 1, &completion);

		if (count < 0 || (count == 0 && late))
			return fail(loop, "send", "nothing completed");
		if (count == 0)
			clock_sleep(1);
		else if (completion.status != IBV_WC_SUCCESS)
			return fail(loop, "send", ibv_wc_status_str(completion.status));
		completed += count;
	}
	return memcmp(loop->memory.received, MESSAGE, sizeof(MESSAGE)) != 0 ? fail(loop, "send", "the bytes differ")
									    : 0;
}

/* iWARP connects only through the connection manager, and EFA has no connections: there, no message is tried. */
static void try_device(struct loop *loop, struct ibv_device *device)
{
	struct ibv_ah_attr address;

	if (open_device(loop, device) < 0 || device->transport_type != IBV_TRANSPORT_IB ||
	    loop->attributes.link_layer == IBV_LINK_LAYER_UNSPECIFIED)
		return;
	int partition = find_partition(loop);
	if (partition >= 0 && find_address(loop, &address) == 0 && make_pair(loop) == 0 &&
	    connect_pair(loop, partition, &address) == 0 && post(loop) == 0 && await_both_ends(loop) == 0)
		loop->query->loopback = TEST_PASSED;
}

static void release(const struct loop *loop)
{
	if (loop->pair)
		ibv_destroy_qp(loop->pair);
	if (loop->completions)
		ibv_destroy_cq(loop->completions);
	if (loop->region)
		ibv_dereg_mr(loop->region);
	if (loop->domain)
		ibv_dealloc_pd(loop->domain);
	if (loop->context)
		ibv_close_device(loop->context);
}

void loopback_try(const char *device, unsigned port, struct port_query *query)
{
	struct loop loop = { .query = query, .port = (uint8_t)port, .memory.sent = MESSAGE };
	struct ibv_device **devices = port <= UINT8_MAX ? ibv_get_device_list(NULL) : NULL;

	if (!devices)
		return;
	for (struct ibv_device **each = devices; *each; each++)
		if (strcmp(ibv_get_device_name(*each), device) == 0)
			try_device(&loop, *each);
	release(&loop);
	ibv_free_device_list(devices);
}
