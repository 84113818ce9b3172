#include "cli/verify/batch.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "util/macros.h"

/* A node, two witnesses, and one more that may be bad itself. */
#define FULL_TEST 4

#define UNFIT LONG_MAX

bool batch_take(struct batch *batch, const struct candidate *subject)
{
	if (batch->count == BATCH_SUBJECTS || (batch->count && batch->nodes[0]->kind != subject->kind))
		return false;
	batch->nodes[batch->count++] = subject;
	batch->subject_count = batch->count;
	return true;
}

/* Lower is better. */
static long rank(const struct batch *batch, const struct candidate *subject, const struct candidate *partner,
		 const struct node_table *table)
{
	if (partner->availability != AVAILABLE_IDLE || strcmp(partner->partition, subject->partition) != 0)
		return UNFIT;
	for (unsigned i = 0; i < batch->count; i++)
		if (batch->nodes[i] == partner)
			return UNFIT;
	const struct slurm_node *node = node_table_find(table, partner->name);
	enum severity severity = node ? node_note_severity(&node->note) : SEVERITY_FAIL;
	long grade = 2 * (partner->kind != subject->kind) + (severity > SEVERITY_INFO);

	return severity == SEVERITY_FAIL ? UNFIT : grade * (long)table->count + labs(partner - subject);
}

static bool add_partner(struct batch *batch, const struct candidate *subject, const struct candidates *candidates,
			const struct node_table *table)
{
	long best = UNFIT;

	for (const struct candidate *each = candidates->nodes; each < candidates->nodes + candidates->count;
	     each++) {
		long own = rank(batch, subject, each, table);

		if (own < best) {
			best = own;
			batch->nodes[batch->count] = each;
		}
	}
	batch->count += best != UNFIT;
	return best != UNFIT;
}

/* With two more nodes in service than drained ones, some of them meet in the ring, and show what rate to expect. */
bool batch_add_partners(struct batch *batch, const struct candidates *candidates, const struct node_table *table)
{
	unsigned drained = 0;

	for (unsigned i = 0; i < batch->subject_count; i++)
		drained += batch->nodes[i]->availability == AVAILABLE_DRAINED;
	while (batch->subject_count && batch->count < MAX(2 * drained + 2, FULL_TEST) &&
	       add_partner(batch, batch->nodes[batch->count % batch->subject_count], candidates, table))
		continue;
	return batch->count > MAX(drained, 1);
}
