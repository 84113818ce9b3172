/*
 * Preloaded ahead of tests/mpi/fakeverbs.c, it joins the lab's imaginary adapters with imaginary cables, on which
 * a write takes its time and moves no data. The folder that WIRES names has the truth: a file "n2" gives the kb/s
 * of that node's cables, and 0 cuts them. Each connection adds a line to the file "log" there. A file "real"
 * shows the adapters as PCIe cards, for which these cables are far too slow. Nodes with the same number in files
 * such as "n2.fabric" reach only each other.
 */
#include <dlfcn.h>
#include <infiniband/verbs.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define NEXT(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

#define FULL_KBPS 20000
#define QUEUE_SIZE 1024
#define BILLION INT64_C(1000000000)

/* A process has one port, and one peer at a time. */
static struct {
	uint64_t id;
	int64_t due_ns;
} queue[QUEUE_SIZE];
static unsigned posted, completed, access_flags;
static int64_t kbps, free_at_ns;

static unsigned own_node(void)
{
	const char *name = getenv("SLURMD_NODENAME");

	return name ? (unsigned)strtoul(name + 1, NULL, 10) : 0;
}

static FILE *open_wires(const char *name, const char *mode)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s", getenv("WIRES"), name);
	return fopen(path, mode);
}

static int64_t number_of(unsigned node, const char *suffix, int64_t usual)
{
	char text[32];

	snprintf(text, sizeof(text), "n%u%s", node, suffix);
	FILE *file = open_wires(text, "re");

	if (!file)
		return usual;
	int64_t number = fgets(text, sizeof(text), file) ? strtol(text, NULL, 10) : 0;

	fclose(file);
	return number;
}

static int post_send(struct ibv_qp *qp, struct ibv_send_wr *request, struct ibv_send_wr **refused)
{
	struct timespec now;

	/* The cable makes up for time in which this process did not run, so that a loaded machine is no slow link.
	 */
	clock_gettime(CLOCK_MONOTONIC, &now);
	if (posted == completed)
		free_at_ns = now.tv_sec * BILLION + now.tv_nsec;
	free_at_ns += kbps ? request->sg_list->length * INT64_C(8000000) / kbps : 0;
	queue[posted % QUEUE_SIZE].id = request->wr_id;
	queue[posted++ % QUEUE_SIZE].due_ns = free_at_ns;
	return 0;
}

static int poll_cq(struct ibv_cq *cq, int most, struct ibv_wc *completion)
{
	if (completed == posted)
		return 0;
	int64_t due = queue[completed % QUEUE_SIZE].due_ns;

	clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &(struct timespec){ due / BILLION, due % BILLION }, NULL);
	*completion = (struct ibv_wc){ .wr_id = queue[completed++ % QUEUE_SIZE].id,
				       .status = kbps ? IBV_WC_SUCCESS : IBV_WC_RETRY_EXC_ERR };
	return 1;
}

struct ibv_mr *ibv_reg_mr_iova2(struct ibv_pd *pd, void *addr, size_t length, uint64_t iova, unsigned access)
{
	struct ibv_mr *region = NEXT(ibv_reg_mr_iova2)(pd, addr, length, iova, access);

	access_flags = access;
	return region;
}

/* A process that has registered memory asks for one real path only, which is that of its adapter's PCI device. */
char *realpath(const char *name, char *resolved)
{
	FILE *real = access_flags ? open_wires("real", "re") : NULL;

	if (real)
		fclose(real);
	return access_flags && !real ? NULL : NEXT(realpath)(name, resolved);
}

/* NOLINTNEXTLINE: the name under which a fortified build calls it. */
char *__realpath_chk(const char *name, char *resolved, size_t size)
{
	return realpath(name, resolved);
}

/* A queue pair's number tells its peer which node it is on. */
struct ibv_qp *ibv_create_qp(struct ibv_pd *pd, struct ibv_qp_init_attr *qp_init_attr)
{
	struct ibv_qp *pair = NEXT(ibv_create_qp)(pd, qp_init_attr);

	pd->context->ops.post_send = post_send;
	pd->context->ops.poll_cq = poll_cq;
	pair->qp_num = own_node();
	completed = posted;
	return pair;
}

int ibv_modify_qp(struct ibv_qp *qp, struct ibv_qp_attr *attr, int attr_mask)
{
	if (!(attr_mask & IBV_QP_DEST_QPN))
		return 0;
	int64_t own = number_of(own_node(), "", FULL_KBPS), peer = number_of(attr->dest_qp_num, "", FULL_KBPS);
	FILE *log = open_wires("log", "ae");
	cpu_set_t cores;

	kbps = own < peer ? own : peer;
	if (number_of(own_node(), ".fabric", 0) != number_of(attr->dest_qp_num, ".fabric", 0))
		kbps = 0;
	sched_getaffinity(0, sizeof(cores), &cores);
	fprintf(log, "n%u %s class=%u level=%u cores=%d ordering=%s job=%s\n", own_node(),
		qp->context->device->name, attr->ah_attr.grh.traffic_class, attr->ah_attr.sl, CPU_COUNT(&cores),
		access_flags & IBV_ACCESS_RELAXED_ORDERING ? "relaxed" : "strict", getenv("SLURM_JOB_ID"));
	fclose(log);
	return 0;
}
