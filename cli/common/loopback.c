/* Does with a port what a job will: opens its device, registers memory, and sends a message, here to itself. */
#include "cli/common/rc.h"

#define MESSAGE "ib-check"
#define LONGEST_FLIGHT (2 * SECOND)
#define ACK_TIMEOUT 14 /* 67 ms */

struct loop {
	struct rc_port port;
	struct ibv_qp *pair;
	struct {
		char sent[sizeof(MESSAGE)], received[sizeof(MESSAGE)];
	} memory;
};

/* A limited member of a partition cannot talk even to itself, and RoCE needs an IP address. */
static bool can_reach_itself(struct rc_port *port)
{
	return rc_find_path(port, &RC_DEFAULTS) == 0 && port->pkey & RC_FULL_MEMBER &&
	       (port->attributes.link_layer == IBV_LINK_LAYER_INFINIBAND || !rc_is_link_local(&port->address.gid));
}

static int post(struct loop *loop)
{
	struct ibv_sge from = { (uintptr_t)loop->memory.sent, sizeof(MESSAGE), loop->port.region->lkey };
	struct ibv_sge to = { (uintptr_t)loop->memory.received, sizeof(MESSAGE), loop->port.region->lkey };
	struct ibv_send_wr send = { .sg_list = &from, .num_sge = 1, .opcode = IBV_WR_SEND }, *bad_send;
	struct ibv_recv_wr receive = { .sg_list = &to, .num_sge = 1 }, *bad_receive;
	int error = ibv_post_recv(loop->pair, &receive, &bad_receive);

	if (!error)
		error = ibv_post_send(loop->pair, &send, &bad_send);
	return error ? rc_fail(&loop->port, "send", strerror(error)) : 0;
}

static int await_both_ends(struct loop *loop)
{
	int64_t deadline = clock_uptime() + LONGEST_FLIGHT;

	for (int completed = 0; completed < 2;) {
		bool late = clock_uptime() > deadline;
		struct ibv_wc completion;
		int count = ibv_poll_cq(loop->port.completions, 1, &completion);

		if (count < 0 || (count == 0 && late))
			return rc_fail(&loop->port, "send", "nothing completed");
		if (count == 0)
			clock_sleep(1);
		else if (completion.status != IBV_WC_SUCCESS)
			return rc_fail(&loop->port, "send", ibv_wc_status_str(completion.status));
		completed += count;
	}
	if (memcmp(loop->memory.received, MESSAGE, sizeof(MESSAGE)) != 0)
		return rc_fail(&loop->port, "send", "the bytes differ");
	return 0;
}

static enum test_result try_port(struct loop *loop, const char *device, unsigned number)
{
	struct rc_port *port = &loop->port;
	enum rc_status status = rc_open(port, device, number);

	if (status == RC_UNLISTED)
		return TEST_NOT_RUN;
	if (status == RC_FAILED || rc_register(port, &loop->memory, sizeof(loop->memory), 0) < 0)
		return TEST_FAILED;
	if (status == RC_UNSUPPORTED || !can_reach_itself(port))
		return TEST_NOT_RUN;
	if (rc_make_completions(port, 2) < 0 || !(loop->pair = rc_make_pair(port, 1)) ||
	    rc_connect(port, loop->pair, &port->address, loop->pair->qp_num, ACK_TIMEOUT) < 0 || post(loop) < 0 ||
	    await_both_ends(loop) < 0)
		return TEST_FAILED;
	return TEST_PASSED;
}

void loopback_try(const char *device, unsigned port, struct port_query *query)
{
	struct loop loop = { .memory.sent = MESSAGE };

	query->loopback = try_port(&loop, device, port);
	if (query->loopback == TEST_FAILED)
		text_copy(query->loopback_trouble, sizeof(query->loopback_trouble), loop.port.trouble);
	if (loop.pair)
		ibv_destroy_qp(loop.pair);
	rc_close(&loop.port);
}
