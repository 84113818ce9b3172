#include "cli/pingpong/pingpong.h"

const struct reason *pingpong_our_drain(const struct pingpong *pingpong, const struct job_node *node)
{
	const struct slurm_node *was = pingpong_node(&pingpong->before, node->name);

	return was->drained_by == BY_US ? &was->ours : NULL;
}

/* Another job can fill a link. Under OverSubscribe=FORCE, even a node that was allocated whole may have one. */
struct proof pingpong_prove(const struct pingpong *pingpong, const struct job_node *node)
{
	struct proof proof =
		proof_judge(&pingpong->testbed, &pingpong->findings, node, pingpong_our_drain(pingpong, node));

	if (proof.fault && !proof.spared && proof.finding.code == CODE_SLOW &&
	    job_shares_node(node->task.job, node->name, IGNORED) != 0) {
		proof.spared = "another job on it may be using the link";
		proof.is_conclusive = false;
		proof.finding.severity = SEVERITY_UNKNOWN;
	}
	return proof;
}

enum drain_outcome pingpong_apply(struct pingpong *pingpong, const struct drain_test *test,
				  char action[MESSAGE_SIZE])
{
	struct drain_test by_traffic = *test;
	bool fails = test->finding.severity == SEVERITY_FAIL;
	struct error why;

	by_traffic.caller = CALLER_TRAFFIC;
	enum drain_outcome outcome = drainer_apply_test(&by_traffic, pingpong_node(&pingpong->before, test->node),
							&pingpong->counted, &why);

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

static void drain_node(struct pingpong *pingpong, const struct drain_test *test, const struct proof *proof)
{
	if (!proof->spared) {
		pingpong_apply(pingpong, test, proof->fault->action);
		return;
	}
	drainer_log_spared(test, proof->spared);
	text_format(proof->fault->action, MESSAGE_SIZE, "not drained: %s", proof->spared);
}

static void lift(struct pingpong *pingpong, const struct drain_test *test, const struct job_node *node,
		 const struct reason *ours)
{
	struct job_finding passed = { .code = (enum code)ours->code, .severity = SEVERITY_INFO, .node = node };

	pingpong_apply(pingpong, test, passed.action);
	findings_add(&pingpong->findings, passed, "passes now");
}

void pingpong_drain(struct pingpong *pingpong, const struct config_file *config_file, uint32_t job)
{
	const struct testbed *testbed = &pingpong->testbed;

	/* Lifts go first, as they make room under MaxDrained. */
	for (int drains = 0; pingpong->session.rounds && drains < 2; drains++)
		for_each_in(node, testbed->nodes, testbed->node_count) {
			const struct reason *ours = pingpong_our_drain(pingpong, node);

			if (!drains && !(ours && proof_is_pingpongs_drain(ours)))
				continue;
			struct proof proof = pingpong_prove(pingpong, node);
			struct drain_test test = { .node = node->name,
						   .config_file = config_file,
						   .finding = proof.finding,
						   .name = "a ping-pong",
						   .job = job };
			bool fails = proof.finding.severity == SEVERITY_FAIL;
			char unshown[MESSAGE_SIZE]; /* no finding is this node's alone */

			if (drains && proof.fault)
				drain_node(pingpong, &test, &proof);
			else if (drains && fails && proof.is_conclusive)
				pingpong_apply(pingpong, &test, unshown);
			else if (!drains && !fails && proof.is_conclusive)
				lift(pingpong, &test, node, ours);
		}
	findings_sort(&pingpong->findings);
}
