/*
 * Preloaded, it lets the controller carry out a call, and then reports a timeout. LOST_ANSWER picks the call: 1 for
 * the drain, 2 for the recount that follows it, 3 for the note, and 4 for the first look at the node.
 */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <errno.h>
#include <slurm/slurm.h>
#include <stdlib.h>

#define REAL(function) ((__typeof__(function) *)dlsym(RTLD_NEXT, #function))

enum call {
	CALL_DRAIN = 1,
	CALL_RECOUNT,
	CALL_NOTE,
	CALL_FIRST_LOOK,
};

static bool has_drained, has_looked;

static int answer(enum call call, int result)
{
	const char *lost = getenv("LOST_ANSWER");

	if (!lost || strtol(lost, NULL, 10) != call)
		return result;
	errno = SLURM_PROTOCOL_SOCKET_IMPL_TIMEOUT;
	return SLURM_ERROR;
}

int slurm_update_node(update_node_msg_t *update)
{
	has_drained |= !update->comment;
	return answer(update->comment ? CALL_NOTE : CALL_DRAIN, REAL(slurm_update_node)(update));
}

int slurm_load_node(time_t since, node_info_msg_t **nodes, uint16_t flags)
{
	int result = REAL(slurm_load_node)(since, nodes, flags);

	if (!has_drained || result != SLURM_SUCCESS || answer(CALL_RECOUNT, result) == SLURM_SUCCESS)
		return result;
	REAL(slurm_free_node_info_msg)(*nodes);
	return answer(CALL_RECOUNT, result);
}

int slurm_load_node_single(node_info_msg_t **node, char *name, uint16_t flags)
{
	bool is_lost = !has_looked && answer(CALL_FIRST_LOOK, SLURM_SUCCESS) != SLURM_SUCCESS;

	has_looked = true;
	return is_lost ? SLURM_ERROR : REAL(slurm_load_node_single)(node, name, flags);
}
