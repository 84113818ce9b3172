#include "cli/verify/verify.h"

/* A node, two witnesses, and one more that may be bad itself. */
#define FULL_TEST 4

#define UNFIT LONG_MAX

bool batch_take(struct batch *batch, const struct candidate *candidate, struct verified *subject)
{
	if (batch->count == BATCH_SUBJECTS || (batch->count && batch->nodes[0]->kind != candidate->kind))
		return false;
	batch->subjects[batch->count] = subject;
	batch->nodes[batch->count++] = candidate;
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

	for_each_in(each, candidates->nodes, candidates->count) {
		long own = rank(batch, subject, each, table);

		if (own < best) {
			best = own;
			batch->nodes[batch->count] = each;
		}
	}
	batch->count += best != UNFIT;
	return best != UNFIT;
}

static void add_like_partner(struct batch *batch, const struct candidate *subject,
			     const struct candidates *candidates, const struct node_table *table)
{
	if (add_partner(batch, subject, candidates, table) && batch->nodes[batch->count - 1]->kind != subject->kind)
		batch->count--;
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

	/* A batch may end one node into another fabric, and that node needs a neighbour of its own. */
	if (batch->count && batch->count == batch->subject_count) {
		add_like_partner(batch, batch->nodes[batch->subject_count - 1], candidates, table);
		add_like_partner(batch, batch->nodes[0], candidates, table);
	}
	return batch->count > MAX(drained, 1);
}

void batch_fill_piece(struct batch *piece, const struct batch *whole, const struct candidates *candidates,
		      const struct node_table *table)
{
	struct batch tried = *whole;

	while (piece->count < FULL_TEST - 1 && tried.count < ARRAY_SIZE(tried.nodes) &&
	       add_partner(&tried, piece->nodes[piece->count - 1], candidates, table))
		piece->nodes[piece->count++] = tried.nodes[tried.count - 1];
}

static bool is_reached(const struct testbed *testbed, const struct job_node *from, const struct job_node *node)
{
	for_each_in(port, from->ports, from->port_count) {
		bool reached = !testbed->rails[port->rail].split;

		for_each_in(other, node->ports, node->port_count)
			reached |= other->summary.group == port->summary.group;
		if (!reached)
			return false;
	}
	return true;
}

bool batch_find_piece(const struct batch *whole, const struct testbed *testbed, unsigned subject, bool named,
		      struct batch *piece)
{
	const struct job_node *from = testbed_find(testbed, whole->nodes[subject]->name);
	bool serves = false;

	*piece = (struct batch){ 0 };
	for (unsigned i = 0; i < whole->count; i++) {
		bool is_subject = i < whole->subject_count;

		if ((is_subject && whole->subjects[i]->done) ||
		    !is_reached(testbed, from, testbed_find(testbed, whole->nodes[i]->name)))
			continue;
		if (is_subject)
			piece->subjects[piece->subject_count++] = whole->subjects[i];
		piece->nodes[piece->count++] = whole->nodes[i];
		serves |= !is_subject || (!named && whole->nodes[i]->availability == AVAILABLE_IDLE);
	}
	return serves && piece->count > 1;
}
