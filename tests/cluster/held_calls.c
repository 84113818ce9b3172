/*
 * Preloaded, it stops a check at the point that HOLD names. "drain" is just before it changes a node, "count" just
 * after it has loaded the node table, and "exclusion" just after it has changed a job's ExcNodeList. There it makes
 * the file HOLD.held, and waits for the file HOLD.go.
 */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <fcntl.h>
#include <slurm/slurm.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define REAL(function) ((__typeof__(function) *)dlsym(RTLD_NEXT, #function))
#define HOLD_AT(point) hold_at(point, point ".held", point ".go")

static void hold_at(const char *point, const char *held, const char *go)
{
	const char *wanted = getenv("HOLD");

	if (!wanted || strcmp(wanted, point) != 0)
		return;
	close(creat(held, 0644));
	while (access(go, F_OK) < 0)
		usleep(10000);
}

int slurm_update_node(update_node_msg_t *update)
{
	HOLD_AT("drain");
	return REAL(slurm_update_node)(update);
}

int slurm_load_node(time_t since, node_info_msg_t **nodes, uint16_t flags)
{
	int result = REAL(slurm_load_node)(since, nodes, flags);

	HOLD_AT("count");
	return result;
}

int slurm_update_job(job_desc_msg_t *update)
{
	int result = REAL(slurm_update_job)(update);

	if (update->exc_nodes)
		HOLD_AT("exclusion");
	return result;
}
