#include "cli/slurm/accounting.h"

#include <slurm/slurmdb.h>

#include "cli/common/allocated.h"
#include "slurm/compat.h"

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

static int compare_events(const void *one, const void *other)
{
	const struct node_event *a = one, *b = other;
	int order = strverscmp(a->node, b->node);

	return order ? order : COMPARE(a->start, b->start);
}

/* A cloud node has an event for each time that it was powered down, so slurmdbd is asked for the drains alone. */
int node_events_load(const struct site *site, int64_t since, struct node_event **events, size_t *count,
		     struct error *error)
{
	struct accounting_call call = { 0 };
	struct phrase drained;

	if (accounting_call_open(&call, site, error) < 0)
		return -1;
	slurmdb_event_cond_t condition = {
		.cluster_list = call.clusters,
		.event_type = SLURMDB_EVENT_NODE,
		.period_start = MAX(since, 1),
		.period_end = UINT32_MAX,
		.state_list = slurm_list_create(NULL),
	};

	text_format(drained.text, sizeof(drained.text), "%u", (unsigned)(NODE_STATE_DRAIN | NODE_STATE_FAIL));
	slurm_list_append(condition.state_list, drained.text);
	void *records = slurmdb_events_get(call.connection, &condition);

	accounting_call_close(&call, records, "events", error);
	slurm_list_destroy(condition.state_list);
	if (!records)
		return -1;
	*count = 0;
	*events = allocated(calloc(slurm_list_count(records) + 1, sizeof(**events)));
	for (slurmdb_event_rec_t *record; (record = slurm_list_pop(records)); slurmdb_destroy_event_rec(record)) {
		struct node_event *event = *events + (*count)++;

		text_clean(event->node, sizeof(event->node), record->node_name ? record->node_name : "");
		text_clean(event->reason, sizeof(event->reason), record->reason ? record->reason : "");
		event->start = record->period_start;
		event->end = record->period_end;
	}
	slurm_list_destroy(records);
	qsort(*events, *count, sizeof(**events), compare_events);
	return 0;
}
