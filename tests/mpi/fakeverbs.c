/*
 * Preloaded, it lets Open MPI and UCX open the adapters of an imaginary node. The real libibverbs lists them, and
 * their ports are read from the node's sysfs. No data moves. With FAKEVERBS_LOG set, it names on stderr each port
 * that is given a queue pair.
 */
#include <errno.h>
#include <infiniband/efadv.h>
#include <infiniband/mlx5dv.h>
#include <infiniband/verbs.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>

/* The header hides these functions behind macros. */
#undef ibv_query_port
#undef ibv_reg_mr

#define PLENTY 65536
#define VALUE_SIZE 64
#define WIDTH_4X 2
#define SPEED_QDR 4

/* A copy on the heap, which is never freed. */
#define NEW(type, ...) memcpy(malloc(sizeof(type)), &(type){ __VA_ARGS__ }, sizeof(type))

/* For the many calls whose work is of no interest. C's calling conventions let it ignore their arguments. */
static int succeed(void)
{
	return 0;
}

#define SUCCEEDS(name) extern __typeof__(succeed) fake_##name __asm__(#name) __attribute__((alias("succeed")))

SUCCEEDS(ibv_close_device);
SUCCEEDS(ibv_dealloc_pd);
SUCCEEDS(ibv_dereg_mr);
SUCCEEDS(ibv_destroy_ah);
SUCCEEDS(ibv_destroy_comp_channel);
SUCCEEDS(ibv_destroy_cq);
SUCCEEDS(ibv_destroy_qp);
SUCCEEDS(ibv_destroy_srq);
SUCCEEDS(ibv_modify_srq);
SUCCEEDS(ibv_resize_cq);

static bool read_port(const struct ibv_context *context, unsigned port, const char *name, char value[VALUE_SIZE])
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/ports/%u/%s", context->device->ibdev_path, port, name);
	FILE *file = fopen(path, "re");
	bool found = file && fgets(value, VALUE_SIZE, file);

	if (file)
		fclose(file);
	return found;
}

static long port_number(const struct ibv_context *context, unsigned port, const char *name)
{
	char value[VALUE_SIZE];

	return read_port(context, port, name, value) ? strtol(value, NULL, 0) : 0;
}

struct ibv_context *ibv_open_device(struct ibv_device *device)
{
	void *idle = (void *)succeed;

	return NEW(struct ibv_context, .device = device, .cmd_fd = -1, .async_fd = eventfd(0, 0),
		   .num_comp_vectors = 1,
		   .ops = { .poll_cq = idle, .req_notify_cq = idle, .post_recv = idle, .post_srq_recv = idle });
}

int ibv_query_device(struct ibv_context *context, struct ibv_device_attr *device_attr)
{
	*device_attr = (struct ibv_device_attr){
		.vendor_id = 0x2c9,
		.vendor_part_id = 4099, /* a ConnectX-3, for which Open MPI has settings */
		.node_guid = ibv_get_device_guid(context->device),
		.max_mr_size = UINT64_MAX,
		.max_qp = PLENTY,
		.max_cq = PLENTY,
		.max_srq = PLENTY,
		.max_qp_wr = PLENTY,
		.max_srq_wr = PLENTY,
		.max_cqe = PLENTY,
		.max_sge = 32,
		.max_srq_sge = 32,
		.max_qp_rd_atom = 16,
		.max_qp_init_rd_atom = 16,
		.max_pkeys = 1,
	};
	while (port_number(context, device_attr->phys_port_cnt + 1U, "state"))
		device_attr->phys_port_cnt++;
	return 0;
}

int ibv_query_port(struct ibv_context *context, uint8_t port_num, struct _compat_ibv_port_attr *port_attr)
{
	struct ibv_port_attr *port = (void *)port_attr;
	char layer[VALUE_SIZE];

	if (!read_port(context, port_num, "link_layer", layer))
		return EINVAL;
	port->link_layer = layer[0] == 'E' ? IBV_LINK_LAYER_ETHERNET : IBV_LINK_LAYER_INFINIBAND;
	port->state = (enum ibv_port_state)port_number(context, port_num, "state");
	port->phys_state = (uint8_t)port_number(context, port_num, "phys_state");
	port->lid = (uint16_t)port_number(context, port_num, "lid");
	port->lmc = 0;
	port->max_mtu = port->active_mtu = IBV_MTU_4096;
	port->gid_tbl_len = port->pkey_tbl_len = 1;
	port->max_msg_sz = 1 << 30;
	port->active_width = WIDTH_4X;
	port->active_speed = SPEED_QDR;
	return 0;
}

int ibv_query_gid(struct ibv_context *context, uint8_t port_num, int index, union ibv_gid *gid)
{
	*gid = (union ibv_gid){ .raw = { 0xfe, 0x80, [15] = port_num } };
	return 0;
}

int ibv_query_pkey(struct ibv_context *context, uint8_t port_num, int index, __be16 *pkey)
{
	*pkey = UINT16_MAX;
	return 0;
}

struct ibv_pd *ibv_alloc_pd(struct ibv_context *context)
{
	return NEW(struct ibv_pd, .context = context);
}

struct ibv_comp_channel *ibv_create_comp_channel(struct ibv_context *context)
{
	return NEW(struct ibv_comp_channel, .context = context, .fd = eventfd(0, 0));
}

struct ibv_cq *ibv_create_cq(struct ibv_context *context, int cqe, void *cq_context,
			     struct ibv_comp_channel *channel, int comp_vector)
{
	return NEW(struct ibv_cq, .context = context, .cqe = cqe, .cq_context = cq_context, .channel = channel);
}

struct ibv_qp *ibv_create_qp(struct ibv_pd *pd, struct ibv_qp_init_attr *qp_init_attr)
{
	static uint32_t number = 64;

	return NEW(struct ibv_qp, .context = pd->context, .pd = pd, .qp_num = number++,
		   .qp_type = qp_init_attr->qp_type, .send_cq = qp_init_attr->send_cq,
		   .recv_cq = qp_init_attr->recv_cq);
}

int ibv_modify_qp(struct ibv_qp *qp, struct ibv_qp_attr *attr, int attr_mask)
{
	if (attr_mask & IBV_QP_PORT && getenv("FAKEVERBS_LOG"))
		fprintf(stderr, "queue pair on %s:%d\n", qp->context->device->name, attr->port_num);
	return 0;
}

int ibv_query_qp(struct ibv_qp *qp, struct ibv_qp_attr *attr, int attr_mask, struct ibv_qp_init_attr *init_attr)
{
	*attr = (struct ibv_qp_attr){ .cap = { .max_send_sge = 8, .max_inline_data = 64 } };
	*init_attr = (struct ibv_qp_init_attr){ .cap = attr->cap };
	return 0;
}

/* Only a newer libibverbs declares it. */
int ibv_query_port_speed(struct ibv_context *context, uint32_t port_num, uint64_t *port_speed)
{
	return EOPNOTSUPP;
}

struct ibv_srq *ibv_create_srq(struct ibv_pd *pd, struct ibv_srq_init_attr *srq_init_attr)
{
	return NEW(struct ibv_srq, .context = pd->context);
}

struct ibv_mr *ibv_reg_mr(struct ibv_pd *pd, void *addr, size_t length, int access)
{
	return NEW(struct ibv_mr, .context = pd->context, .pd = pd, .addr = addr, .length = length, .lkey = 1,
		   .rkey = 1);
}

struct ibv_mr *ibv_reg_mr_iova2(struct ibv_pd *pd, void *addr, size_t length, uint64_t iova, unsigned access)
{
	return ibv_reg_mr(pd, addr, length, (int)access);
}

struct ibv_mr *ibv_reg_dmabuf_mr(struct ibv_pd *pd, uint64_t offset, size_t length, uint64_t iova, int fd,
				 int access)
{
	errno = EOPNOTSUPP;
	return NULL;
}

struct ibv_ah *ibv_create_ah(struct ibv_pd *pd, struct ibv_ah_attr *attr)
{
	return NEW(struct ibv_ah, .context = pd->context);
}

int ibv_get_async_event(struct ibv_context *context, struct ibv_async_event *event)
{
	uint64_t count;

	/* No event comes. So this blocks, or fails with EAGAIN, as the caller has set the descriptor. */
	return eventfd_read(context->async_fd, &count);
}

int ibv_query_ece(struct ibv_qp *qp, struct ibv_ece *ece)
{
	return EOPNOTSUPP;
}

/* UCX asks the vendor's library whether a device is its own, and would then go past libibverbs to the hardware. */
bool mlx5dv_is_supported(struct ibv_device *device)
{
	return false;
}

struct ibv_context *mlx5dv_open_device(struct ibv_device *device, struct mlx5dv_context_attr *attr)
{
	errno = EOPNOTSUPP;
	return NULL;
}

/* Newer releases of UCX and libfabric ask Amazon's library too. */
int efadv_query_device(struct ibv_context *context, struct efadv_device_attr *attr, uint32_t inlen)
{
	return EOPNOTSUPP;
}
