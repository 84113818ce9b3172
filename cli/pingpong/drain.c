#include "cli/pingpong/drain.h"

#include "cli/pingpong/proof.h"
#include "cli/slurm/own_job.h"
#include "slurm/nodes.h"

enum drain_outcome pingpong_apply(const struct pingpong *pingpong, const struct drain_test *test,
				  struct node_table *table, char action[MESSAGE_SIZE])
{
	struct drain_test by_traffic = *test;
	bool fails = test->finding.severity == SEVERITY_FAIL;
	struct error why;

	by_traffic.caller = CALLER_TRAFFIC;
	enum drain_outcome outcome =
		drainer_apply_traffic(&by_traffic, pingpong_before(pingpong, test->node), table, &why);

	if (outcome == OUTCOME_DRAINED)
		text_copy(action, MESSAGE_SIZE, "drained");
	else if (outcome == OUTCOME_NEW_REASON)
		text_copy(action, MESSAGE_SIZE, "stays drained, with this reason");
	else if (outcome == OUTCOME_RETURNED)
		text_copy(action, MESSAGE_SIZE, "resumed");
	else if (outcome == OUTCOME_RESUMED && !fails)
		text_copy(action, MESSAGE_SIZE, why.text);
	else
		text_format(action, MESSAGE_SIZE, "%s: %s",
			    !fails		      ? "not resumed"
			    : outcome == OUTCOME_OURS ? "its reason is left as it is"
						      : "not drained",
			    why.text);
	return outcome;
}

/* Or a user could have a node drained, by filling its link. Outside a job, the test has its nodes to itself. */
static const char *why_in_doubt(const struct drain_test *test, struct error *error)
{
	int shared = test->job && test->finding.code == CODE_SLOW
			     ? own_job_shares_node(test->job, test->node, error)
			     : 0;

	if (shared < 0)
		return error->text;
	return shared ? "another job on it may be using the link" : NULL;
}

static void drain_node(const struct pingpong *pingpong, const struct drain_test *test, const struct proof *proof,
		       struct node_table *table)
{
	struct error error;
	const char *spared = proof->spared ? proof->spared : why_in_doubt(test, &error);

	if (!spared) {
		pingpong_apply(pingpong, test, table, proof->fault->action);
		return;
	}
	drainer_log_spared(test, spared);
	text_format(proof->fault->action, MESSAGE_SIZE, "not drained: %s", spared);
}

static void lift(struct pingpong *pingpong, const struct drain_test *test, const struct job_node *node,
		 const struct reason *ours, struct node_table *table)
{
	struct job_finding note = { .code = (enum code)ours->code, .severity = SEVERITY_INFO, .node = node };

	pingpong_apply(pingpong, test, table, note.action);
	findings_add(&pingpong->findings, note, "passes now");
}

void pingpong_drain(struct pingpong *pingpong, const struct config_file *config_file, uint32_t job)
{
	const struct testbed *testbed = &pingpong->testbed;
	struct node_table table = { 0 };

	/* Lifts go first, as they make room under MaxDrained. */
	for (int drains = 0; pingpong->rounds && drains < 2; drains++)
		for (const struct job_node *node = testbed->nodes; node < testbed->nodes + testbed->node_count;
		     node++) {
			const struct slurm_node *was = pingpong_before(pingpong, node->name);
			const struct reason *ours = was->drained_by == BY_US ? &was->ours : NULL;
			struct proof proof = drain_rule_judge(testbed, &pingpong->findings, node, ours);
			struct drain_test test = { .node = node->name,
						   .config_file = config_file,
						   .finding = proof.finding,
						   .name = "a ping-pong",
						   .job = job };
			bool fails = proof.finding.severity == SEVERITY_FAIL;
			char unshown[MESSAGE_SIZE]; /* no finding is this node's alone */

			if (drains && proof.fault)
				drain_node(pingpong, &test, &proof, &table);
			else if (drains && fails && proof.is_conclusive)
				pingpong_apply(pingpong, &test, &table, unshown);
			else if (!drains && !fails && proof.is_conclusive && ours && drain_rule_is_pingpongs(ours))
				lift(pingpong, &test, node, ours, &table);
		}
	findings_sort(&pingpong->findings);
	nodes_free(&table);
}
