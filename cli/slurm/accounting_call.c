#include "cli/slurm/accounting_call.h"

int accounting_call_open(struct accounting_call *call, const struct site *site, struct error *error)
{
	if (!site->has_accounting)
		return error_set(error, "this cluster keeps no accounting");

	/* A connection that failed is returned all the same, and only errno tells. */
	errno = 0;
	call->connection = slurmdb_connection_get(NULL);
	if (!call->connection || errno) {
		compat_result(SLURM_ERROR, "reach slurmdbd", error);
		slurmdb_connection_close(&call->connection);
		return -1;
	}
	call->clusters = slurm_list_create(NULL);
	slurm_list_append(call->clusters, (char *)site->cluster);
	return 0;
}

int accounting_call_close(struct accounting_call *call, const void *answer, const char *subject,
			  struct error *error)
{
	if (!answer && errno == ESLURM_ACCESS_DENIED)
		error_set(error, "slurmdbd shows %s only to operators (PrivateData=%s)", subject, subject);
	else if (!answer)
		compat_result(SLURM_ERROR, "ask slurmdbd", error);
	slurm_list_destroy(call->clusters);
	slurmdb_connection_close(&call->connection);
	return answer ? 0 : -1;
}
