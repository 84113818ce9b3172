#include "cli/common/rc.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>

#include "util/file.h"

#define RETRIES 6	   /* with 7, soft-RoCE never gives up */
#define UCX_ROCE_CLASS 106 /* DSCP 26 with ECN, which sites make lossless */
#define HOP_LIMIT 255	   /* RoCE may be routed */

int rc_fail(struct rc_port *port, const char *action, const char *cause)
{
	text_format(port->trouble, sizeof(port->trouble), "cannot %s (%s)", action, cause);
	return -1;
}

static int fail_with(struct rc_port *port, const char *action, int number)
{
	rc_fail(port, action, strerror(number));
	errno = number;
	return -1;
}

/* When a cgroup denies the device, libibverbs tries another path, and gives the error of that one. */
static int fail_to_open(struct rc_port *port, const struct ibv_device *device, int number)
{
	int fd = open(file_path("/dev/infiniband", device->dev_name).text, O_RDWR | O_CLOEXEC);

	if (fd < 0 && errno == EPERM)
		return rc_fail(port, "be opened", "the cgroup denies it; if adapters are a GRES, ask for them");
	file_close(fd);
	return fail_with(port, "be opened", number);
}

static int open_device(struct rc_port *port, struct ibv_device *device)
{
	if (!(port->context = ibv_open_device(device)))
		return fail_to_open(port, device, errno);
	int error = ibv_query_port(port->context, port->number, &port->attributes);

	return error ? fail_with(port, "be queried", error) : 0;
}

enum rc_status rc_open(struct rc_port *port, const char *device, unsigned number)
{
	struct ibv_device **devices = number <= UINT8_MAX ? ibv_get_device_list(NULL) : NULL;
	enum rc_status status = RC_UNLISTED;

	*port = (struct rc_port){ .number = (uint8_t)number };
	if (!devices)
		return status;
	for (struct ibv_device **each = devices; *each && status == RC_UNLISTED; each++) {
		if (strcmp(ibv_get_device_name(*each), device) != 0)
			continue;
		if (open_device(port, *each) < 0)
			status = RC_FAILED;
		else if ((*each)->transport_type != IBV_TRANSPORT_IB ||
			 port->attributes.link_layer == IBV_LINK_LAYER_UNSPECIFIED)
			status = RC_UNSUPPORTED;
		else
			status = RC_READY;
	}
	ibv_free_device_list(devices);
	return status;
}

void rc_close(const struct rc_port *port)
{
	if (port->completions)
		ibv_destroy_cq(port->completions);
	if (port->channel)
		ibv_destroy_comp_channel(port->channel);
	if (port->region)
		ibv_dereg_mr(port->region);
	if (port->domain)
		ibv_dealloc_pd(port->domain);
	if (port->context)
		ibv_close_device(port->context);
}

/* As perftest and NCCL do: some hosts lose a quarter of the rate without it. It came with rdma-core 28. */
#ifdef IBV_ACCESS_OPTIONAL_FIRST
#define RELAXED_ORDERING IBV_ACCESS_RELAXED_ORDERING
#else
#define RELAXED_ORDERING 0
#endif

int rc_register(struct rc_port *port, void *memory, size_t size, int access)
{
	if (!(port->domain = ibv_alloc_pd(port->context)) ||
	    !(port->region =
		      ibv_reg_mr(port->domain, memory, size, IBV_ACCESS_LOCAL_WRITE | RELAXED_ORDERING | access)))
		return fail_with(port, "register memory", errno);
	return 0;
}

static bool is_roce(const struct rc_port *port)
{
	return port->attributes.link_layer == IBV_LINK_LAYER_ETHERNET;
}

/* Two limited members of a partition cannot talk, so full membership goes first. */
unsigned rc_rank_pkey(uint16_t pkey, int wanted)
{
	int partition = pkey & ~RC_FULL_MEMBER;

	if (partition == 0 || (wanted != RC_AUTO && partition != (wanted & ~RC_FULL_MEMBER)))
		return 0;
	return pkey & RC_FULL_MEMBER ? 2 : 1;
}

/* RoCE has the default key alone, whatever a job says that also runs on InfiniBand. */
static int find_pkey(struct rc_port *port)
{
	int wanted = is_roce(port) ? RC_AUTO : port->settings.pkey;
	int wanted_index = is_roce(port) || wanted != RC_AUTO ? RC_AUTO : port->settings.pkey_index;
	unsigned best = 0;

	for (int index = 0; index < port->attributes.pkey_tbl_len && !(port->pkey & RC_FULL_MEMBER); index++) {
		__be16 pkey;

		if ((wanted_index != RC_AUTO && index != wanted_index) ||
		    ibv_query_pkey(port->context, port->number, index, &pkey) != 0 ||
		    rc_rank_pkey(ntohs(pkey), wanted) <= best)
			continue;
		port->pkey = ntohs(pkey);
		port->pkey_index = (uint16_t)index;
		best = rc_rank_pkey(port->pkey, wanted);
	}
	if (best)
		return 0;
	return rc_fail(port, "find a partition key",
		       wanted == RC_AUTO && wanted_index == RC_AUTO ? "it has none" : "it lacks the job's");
}

bool rc_is_link_local(const union ibv_gid *gid)
{
	return gid->raw[0] == 0xfe && gid->raw[1] == 0x80;
}

/* UCX's order: RoCE v2 before v1, and within each IPv4, then routable IPv6, then link-local. */
unsigned rc_rank_gid(const union ibv_gid *gid, bool roce_v2)
{
	struct in6_addr address;

	if (!gid->global.interface_id)
		return 0;
	memcpy(&address, gid->raw, sizeof(address));
	return (roce_v2 ? 3 : 0) + (IN6_IS_ADDR_V4MAPPED(&address) ? 3 : rc_is_link_local(gid) ? 1 : 2);
}

/* From sysfs, since libibverbs tells a GID's type only from release 32. */
static bool is_roce_v2(const struct rc_port *port, int index)
{
	struct path path;
	char type[32];

	text_format(path.text, sizeof(path.text), "%s/ports/%u/gid_attrs/types/%d",
		    port->context->device->ibdev_path, port->number, index);
	return file_read_value(AT_FDCWD, path.text, type, sizeof(type)) >= 0 && strcmp(type, "RoCE v2") == 0;
}

static bool take_gid(struct rc_port *port, int index)
{
	port->gid_index = (uint8_t)index;
	return ibv_query_gid(port->context, port->number, index, &port->address.gid) == 0 &&
	       port->address.gid.global.interface_id;
}

static int best_roce_gid(struct rc_port *port)
{
	unsigned best_rank = 0;
	int best = 0;

	for (int index = 0; index < port->attributes.gid_tbl_len && index <= UINT8_MAX; index++) {
		unsigned rank =
			take_gid(port, index) ? rc_rank_gid(&port->address.gid, is_roce_v2(port, index)) : 0;

		if (rank > best_rank) {
			best_rank = rank;
			best = index;
		}
	}
	return best;
}

/* InfiniBand goes by LID, so an index that a job sets for RoCE's sake does no harm there. */
static int find_gid(struct rc_port *port)
{
	int wanted = port->settings.gid_index;

	if (wanted != RC_AUTO && take_gid(port, wanted))
		return 0;
	if (!is_roce(port))
		return take_gid(port, 0) || !(port->attributes.flags & IBV_QPF_GRH_REQUIRED)
			       ? 0
			       : rc_fail(port, "find a GID", "it has none");
	if (wanted != RC_AUTO)
		return rc_fail(port, "find a GID", "it has none at the job's index");
	return take_gid(port, best_roce_gid(port)) ? 0 : rc_fail(port, "find a GID", "it has none");
}

unsigned rc_mtu_bytes(enum ibv_mtu mtu)
{
	return 128U << mtu;
}

/* As UCX chooses on RoCE v2. The file is MLNX_OFED's, and may go on with rules for single addresses. */
static int default_class(const struct rc_port *port)
{
	struct path path, text;

	text_format(path.text, sizeof(path.text), "%s/tc/%u/traffic_class", port->context->device->ibdev_path,
		    port->number);
	file_read_value(AT_FDCWD, path.text, text.text, sizeof(text.text));
	text.text[strcspn(text.text, "\n")] = '\0';
	const char *global = text_after(text.text, "Global tclass=");
	int64_t class = global ? text_number(global, 10) : -1;

	return class >= 0 && class <= UINT8_MAX ? (int)class : UCX_ROCE_CLASS;
}

int rc_find_path(struct rc_port *port, const struct rc_settings *settings)
{
	port->settings = *settings;
	port->address.lid = port->attributes.lid;
	port->address.mtu = port->attributes.active_mtu;
	while (settings->mtu != RC_AUTO && rc_mtu_bytes(port->address.mtu) > (unsigned)settings->mtu)
		port->address.mtu--;
	if (find_pkey(port) < 0 || find_gid(port) < 0)
		return -1;
	if (settings->traffic_class == RC_AUTO && is_roce(port) && is_roce_v2(port, port->gid_index))
		port->settings.traffic_class = default_class(port);
	return 0;
}

int rc_make_completions(struct rc_port *port, unsigned size)
{
	if (!(port->channel = ibv_create_comp_channel(port->context)) ||
	    !(port->completions = ibv_create_cq(port->context, (int)size, NULL, port->channel, 0)))
		return fail_with(port, "make a queue pair", errno);
	return 0;
}

struct ibv_qp *rc_make_pair(struct rc_port *port, unsigned depth)
{
	struct ibv_qp_init_attr wanted = {
		.send_cq = port->completions,
		.recv_cq = port->completions,
		.cap = { .max_send_wr = depth, .max_recv_wr = 1, .max_send_sge = 1, .max_recv_sge = 1 },
		.qp_type = IBV_QPT_RC,
		.sq_sig_all = 1,
	};
	struct ibv_qp *pair = ibv_create_qp(port->domain, &wanted);

	if (!pair)
		fail_with(port, "make a queue pair", errno);
	return pair;
}

/* InfiniBand needs a global route header only where the port demands one, or to leave the subnet. */
struct ibv_ah_attr rc_route(const struct rc_port *port, const struct rc_address *peer)
{
	struct ibv_ah_attr route = {
		.dlid = peer->lid,
		.sl = (uint8_t)MAX(port->settings.service_level, 0),
		.port_num = port->number,
		.is_global = is_roce(port) || port->attributes.flags & IBV_QPF_GRH_REQUIRED ||
			     peer->gid.global.subnet_prefix != port->address.gid.global.subnet_prefix,
	};

	if (route.is_global)
		route.grh = (struct ibv_global_route){
			.dgid = peer->gid,
			.sgid_index = port->gid_index,
			.hop_limit = HOP_LIMIT,
			.traffic_class = (uint8_t)MAX(port->settings.traffic_class, 0),
		};
	return route;
}

int rc_connect(struct rc_port *port, struct ibv_qp *pair, const struct rc_address *peer, uint32_t peer_pair,
	       uint8_t timeout)
{
	static const struct {
		enum ibv_qp_state state;
		int fields;
	} transitions[] = {
		{ IBV_QPS_INIT, IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS },
		{ IBV_QPS_RTR, IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
				       IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER },
		{ IBV_QPS_RTS,
		  IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_SQ_PSN | IBV_QP_MAX_QP_RD_ATOMIC },
	};
	struct ibv_qp_attr attributes = {
		.pkey_index = port->pkey_index,
		.port_num = port->number,
		.qp_access_flags = IBV_ACCESS_REMOTE_WRITE, /* as far as the memory was registered for it */
		.ah_attr = rc_route(port, peer),
		.path_mtu = MIN(port->address.mtu, peer->mtu),
		.dest_qp_num = peer_pair,
		.timeout = timeout,
		.retry_cnt = RETRIES,
	};

	for (size_t i = 0; i < ARRAY_SIZE(transitions); i++) {
		attributes.qp_state = transitions[i].state;
		int error = ibv_modify_qp(pair, &attributes, IBV_QP_STATE | transitions[i].fields);
		if (error)
			return fail_with(port, "connect a queue pair", error);
	}
	return 0;
}
