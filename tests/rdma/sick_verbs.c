/*
 * Preloaded, it gives soft-RoCE devices the ways of adapters that the lab lacks. Each variable lists device names.
 *
 *   SICK_HANGS       connecting a queue pair never returns
 *   SICK_KILLS_TASK  the node's task is killed at that moment
 *   SICK_STOPS_TASK  or is stopped
 *   SICK_EFA         the device has no connected queue pairs
 */
#include <dlfcn.h>
#include <errno.h>
#include <infiniband/verbs.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

static bool is_listed(const char *variable, const struct ibv_context *context)
{
	const char *list = getenv(variable);

	return list && strstr(list, context->device->name);
}

int ibv_modify_qp(struct ibv_qp *qp, struct ibv_qp_attr *attr, int attr_mask)
{
	if (is_listed("SICK_KILLS_TASK", qp->context))
		kill(getppid(), SIGKILL);
	if (is_listed("SICK_STOPS_TASK", qp->context))
		kill(getppid(), SIGSTOP);
	while (is_listed("SICK_HANGS", qp->context))
		pause();
	return REAL(ibv_modify_qp)(qp, attr, attr_mask);
}

struct ibv_qp *ibv_create_qp(struct ibv_pd *pd, struct ibv_qp_init_attr *qp_init_attr)
{
	if (!is_listed("SICK_EFA", pd->context))
		return REAL(ibv_create_qp)(pd, qp_init_attr);
	errno = EOPNOTSUPP;
	return NULL;
}
