#include "cli/slurm/accounting.h"

#include <stdlib.h>
#include <string.h>

#include "cli/slurm/accounting_call.h"
#include "util/macros.h"
#include "util/text.h"

static int compare_events(const void *one, const void *other)
{
	const struct node_event *a = one, *b = other;
	int order = strverscmp(a->node, b->node);

	return order ? order : (a->start > b->start) - (a->start < b->start);
}

/* A cloud node has an event for each time that it was powered down, so slurmdbd is asked for the drains alone. */
static void *ask(const struct site *site, int64_t since, struct error *error)
{
	struct accounting_call call;
	struct phrase drained;

	if (accounting_call_open(&call, site, error) < 0)
		return NULL;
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
	return records;
}

int node_events_load(const struct site *site, int64_t since, struct node_event **events, size_t *count,
		     struct error *error)
{
	void *records = ask(site, since, error);

	if (!records)
		return -1;
	*count = 0;
	*events = calloc(slurm_list_count(records) + 1, sizeof(**events));
	for (slurmdb_event_rec_t *record; *events && (record = slurm_list_pop(records));
	     slurmdb_destroy_event_rec(record)) {
		struct node_event *event = *events + (*count)++;

		text_clean(event->node, sizeof(event->node), record->node_name ? record->node_name : "");
		text_clean(event->reason, sizeof(event->reason), record->reason ? record->reason : "");
		event->start = record->period_start;
		event->end = record->period_end;
	}
	slurm_list_destroy(records);
	if (!*events)
		return error_set(error, "out of memory");
	qsort(*events, *count, sizeof(**events), compare_events);
	return 0;
}
