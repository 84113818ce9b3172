#include "cli/verify/verify.h"

#include "cli/common/allocated.h"
#include "cli/view/wording.h"
#include "slurm/nodes.h"

#define EPILOG_WAIT (10 * SECOND)
#define NO_PARTNER "no sound idle node is free to be its partner"

static int load(struct verify *verify, struct error *error)
{
	candidates_free(&verify->candidates);
	if (candidates_load(&verify->candidates, pingpong_span(&verify->options), error) < 0)
		return -1;
	return nodes_load_table(&verify->table, 0, error);
}

static void leave_as_it_is(struct verified *subject, const struct slurm_node *node)
{
	subject->done = true;
	if (node->drained_by == BY_US)
		text_copy(subject->action, sizeof(subject->action), "its drain is left as it is");
	else if (node->drained_by == BY_ADMIN)
		text_format(subject->action, sizeof(subject->action), "another's drain is left as it is: %s",
			    node->reason);
}

static void leave_untested(const struct verify *verify, struct verified *subject, const char *why)
{
	subject->proof = proof_untested(why);
	leave_as_it_is(subject, pingpong_node(&verify->table, subject->node));
}

/* A minute of traffic cannot clear a fault that comes hourly, so it takes an admin's word that it was repaired. */
static bool must_be_named(const struct slurm_node *node)
{
	return node->drained_by == BY_US &&
	       (testbed_is_past((enum code)node->ours.code) || node->ours.resume == RESUME_BY_HAND_REPEATED ||
		node->ours.resume == RESUME_BY_HAND_ERRORS);
}

static void skip_if_unready(struct verified *subject, const struct slurm_node *node)
{
	subject->skipped = must_be_named(node) && reason_read_finding(node->ours.text, &subject->proof.finding);
	for_each_in(each, node->note.findings, node->note.finding_count)
		if (each->severity == SEVERITY_FAIL && !subject->skipped) {
			subject->proof.finding = *each;
			subject->skipped = true;
		}
	if (subject->skipped)
		leave_as_it_is(subject, node);
	if (subject->skipped && must_be_named(node))
		text_append(subject->action, sizeof(subject->action), "; name the node once it is repaired");
}

static int list_named(struct verify *verify, struct error *error)
{
	struct testbed named = { 0 };
	int result = pingpong_list_nodes(&named, verify->named, error);

	for (unsigned i = 0; result == 0 && i < named.node_count; i++)
		if (candidates_find(&verify->candidates, named.nodes[i].name))
			text_copy(verify->nodes[verify->count++].node, NODE_NAME_SIZE, named.nodes[i].name);
		else
			result = error_set(error, "the controller knows no node \"%s\"", named.nodes[i].name);
	testbed_free(&named);
	return result;
}

static int list_subjects(struct verify *verify, struct error *error)
{
	verify->nodes = allocated(calloc(verify->candidates.count + 1, sizeof(*verify->nodes)));
	if (verify->named)
		return list_named(verify, error);
	for_each_in(candidate, verify->candidates.nodes, verify->candidates.count) {
		const struct slurm_node *node = pingpong_node(&verify->table, candidate->name);
		struct verified *subject = &verify->nodes[verify->count];
		bool is_idle =
			candidate->availability == AVAILABLE_IDLE || candidate->availability == UNAVAILABLE_CLOSED;

		if (verify->idle ? !is_idle : node->drained_by != BY_US)
			continue;
		text_copy(subject->node, sizeof(subject->node), candidate->name);
		verify->count++;
		if (!verify->idle)
			skip_if_unready(subject, node);
	}
	return 0;
}

static const char *find_obstacle(const struct verify *verify, const struct candidate *candidate)
{
	if (!candidate)
		return "the controller no longer knows it";
	if (verify->idle && candidate->availability != AVAILABLE_IDLE && !candidate->closed)
		return "it is not idle and in service";
	return verify->idle ? candidate->closed : candidates_obstacle(candidate);
}

static void fill_batch(struct verify *verify, struct batch *batch)
{
	for_each_in(each, verify->nodes, verify->count) {
		if (each->done)
			continue;
		const struct candidate *candidate = candidates_find(&verify->candidates, each->node);
		const char *obstacle = find_obstacle(verify, candidate);

		if (obstacle) {
			leave_untested(verify, each, obstacle);
			each->skipped = !verify->named;
		} else {
			batch_take(batch, candidate, each);
		}
	}
}

static void announce(const struct verify *verify, const struct batch *batch, const char **names)
{
	unsigned partner_count = batch->count - batch->subject_count;
	char *subjects = node_list_format(names, batch->subject_count);
	char *partners = node_list_format(names + batch->subject_count, partner_count);

	fprintf(stderr, "ib-check: testing %s%s%s for %s\n", subjects, partner_count ? " with " : "", partners,
		text_span(verify->options.duration).text);
	free(subjects);
	free(partners);
}

static int send_traffic(struct verify *verify, const struct batch *batch, struct pingpong *pingpong,
			struct error *error)
{
	struct test_options options = verify->options;
	const char *names[ARRAY_SIZE(batch->nodes)];

	for (unsigned i = 0; i < batch->count; i++)
		names[i] = batch->nodes[i]->name;
	announce(verify, batch, names);
	testbed_init(&pingpong->testbed, names, batch->count);
	for (unsigned i = 0; i < batch->count; i++)
		testbed_find(&pingpong->testbed, batch->nodes[i]->name)->on_trial =
			batch->nodes[i]->availability == AVAILABLE_DRAINED;

	/* Only a test that an admin has asked for by name goes ahead of jobs. */
	options.yields = verify->idle || !verify->named;
	options.reads_counters = options.changes_drains = true;
	return pingpong_run(pingpong, &verify->candidates, &verify->config_file, &options, error);
}

static struct proof prove(const struct pingpong *pingpong, const struct job_node *tested)
{
	struct proof proof = pingpong_prove(pingpong, tested);
	char why[MESSAGE_SIZE];

	if (pingpong->session.rounds || tested->trouble.severity != SEVERITY_OFF || !tested->port_count ||
	    proof.finding.severity == SEVERITY_FAIL)
		return proof;

	/* No two nodes met, and the first that had trouble says why. */
	for_each_in(node, pingpong->testbed.nodes, pingpong->testbed.node_count)
		if (node->trouble.severity != SEVERITY_OFF) {
			text_format(why, sizeof(why), "its partner %s %s", node->name, node->trouble.message);
			return proof_untested(why);
		}
	return proof_untested("no partner has a usable port on its rails");
}

static void conclude(struct verify *verify, struct pingpong *pingpong, struct verified *subject)
{
	const struct slurm_node *node = pingpong_node(&pingpong->before, subject->node);
	struct proof *proof = &subject->proof;
	struct drain_test test = { .node = subject->node,
				   .config_file = &verify->config_file,
				   .finding = proof->finding,
				   .name = "verify" };

	/* Its reason may have changed while the tasks were starting. */
	if (!verify->named && must_be_named(node) && proof->finding.severity == SEVERITY_INFO) {
		skip_if_unready(subject, node);
		return;
	}
	leave_as_it_is(subject, node);
	if (proof->is_conclusive &&
	    (node->drained_by == BY_US || (node->drained_by == BY_NOBODY && proof->fault))) {
		enum drain_outcome outcome = pingpong_apply(pingpong, &test, subject->action);

		if (proof->finding.severity == SEVERITY_INFO &&
		    (outcome == OUTCOME_NONE || outcome == OUTCOME_OURS))
			proof->finding.severity = SEVERITY_UNKNOWN;
	} else if (node->drained_by == BY_NOBODY && proof->fault) {
		text_format(subject->action, sizeof(subject->action), "not drained: %s", proof->spared);
	}
	if (pingpong->session.rounds)
		session_record(&pingpong->session, testbed_find(&pingpong->testbed, test.node), &test.finding);
}

/* A partner that was spared may be sound, as when it is the only one of its fabric in the test. */
static void conclude_partner(struct verify *verify, struct pingpong *pingpong, const struct job_node *node)
{
	struct verified partner = { .proof = pingpong_prove(pingpong, node) };

	if (!partner.proof.fault)
		return;
	partner.proof.fault->severity = partner.proof.finding.severity;
	text_copy(partner.node, sizeof(partner.node), node->name);
	conclude(verify, pingpong, &partner);
	text_copy(partner.proof.fault->action, MESSAGE_SIZE, partner.action);
}

/* A subject's own line has only its worst finding, and no difference from others. */
static void keep_asides(struct verify *verify, const struct batch *batch, const struct findings *findings,
			bool is_whole)
{
	for_each_in(each, findings->items, findings->count) {
		bool is_told = false;

		for (unsigned i = 0; each->severity > SEVERITY_INFO && i < batch->subject_count; i++)
			is_told |= each->code != CODE_MISMATCH &&
				   strcmp(batch->subjects[i]->node, each->node_name) == 0;
		if (!is_told)
			findings_add(&verify->asides, *each, "%s", each->message);

		/* A piece is tested again, but by itself it cannot show that all of it is slow. */
		bool stands = is_whole || (each->code == CODE_SLOW && !each->node);

		verify->others_fail |= stands && !is_told && each->severity == SEVERITY_FAIL &&
				       (each->code != CODE_UNREACHABLE || !each->node || each->action[0]);
	}
}

/* With `may_split`, a subject that is to be tested again within its own piece of a split rail is not done yet. */
static void test_batch(struct verify *verify, const struct batch *batch, struct pingpong *pingpong, bool may_split)
{
	struct batch piece;
	struct error why;
	bool tested = send_traffic(verify, batch, pingpong, &why) == 0, is_whole = true;

	for (unsigned i = 0; !pingpong->session.steps.interrupted_by && i < batch->subject_count; i++) {
		struct verified *subject = batch->subjects[i];

		if (!tested) {
			leave_untested(verify, subject, why.text);
			continue;
		}
		subject->proof = prove(pingpong, testbed_find(&pingpong->testbed, subject->node));
		if (may_split && subject->proof.is_in_a_piece &&
		    batch_find_piece(batch, &pingpong->testbed, i, verify->named && !verify->idle, &piece))
			is_whole = false;
		else
			conclude(verify, pingpong, subject);
		subject->proof.fault = NULL;
	}
	for (unsigned i = batch->subject_count; tested && is_whole && i < batch->count; i++)
		conclude_partner(verify, pingpong, testbed_find(&pingpong->testbed, batch->nodes[i]->name));
	if (tested && pingpong->session.rounds)
		session_ask(&pingpong->session, "flush", 0, &why);
	keep_asides(verify, batch, &pingpong->findings, is_whole);
	verify->interrupted_by = pingpong_release(pingpong);
}

/* One partition may span several fabrics. Each that the first test has found gets a test of its own. */
static void run_batch(struct verify *verify, struct batch *batch)
{
	struct pingpong whole = { 0 };

	if (!batch_add_partners(batch, &verify->candidates, &verify->table)) {
		for (unsigned i = 0; i < batch->subject_count; i++)
			leave_untested(verify, batch->subjects[i],
				       batch->nodes[i]->closed ? batch->nodes[i]->closed : NO_PARTNER);
		return;
	}
	test_batch(verify, batch, &whole, true);
	for (unsigned i = 0; !verify->interrupted_by && i < batch->subject_count; i++) {
		struct pingpong part = { 0 };
		struct batch piece;

		if (batch->subjects[i]->done)
			continue;
		batch_find_piece(batch, &whole.testbed, i, false, &piece);
		batch_fill_piece(&piece, batch, &verify->candidates, &verify->table);
		test_batch(verify, &piece, &part, false);
		pingpong_free(&part);
	}
	pingpong_free(&whole);
}

static bool is_any_left(const struct verify *verify)
{
	for (size_t i = 0; i < verify->count; i++)
		if (!verify->nodes[i].done)
			return true;
	return false;
}

/* The next batch may need this one's nodes as partners, once their epilogs are over. */
static void await_epilog(const struct batch *batch)
{
	int64_t deadline = clock_uptime() + EPILOG_WAIT;
	struct node_table one = { 0 };

	for (unsigned i = 0; i < batch->count; i++)
		while (clock_uptime() < deadline && nodes_load_one(&one, batch->nodes[i]->name, IGNORED) == 0 &&
		       one.count && one.nodes->has_jobs)
			clock_sleep(SECOND);
	nodes_free(&one);
}

int verify_run(struct verify *verify, struct error *error)
{
	int result = load(verify, error) < 0 ? -1 : list_subjects(verify, error);

	while (result == 0 && is_any_left(verify)) {
		struct batch batch = { 0 };

		fill_batch(verify, &batch);
		run_batch(verify, &batch);
		if (verify->interrupted_by) {
			result = error_set(error, "interrupted");
		} else if (is_any_left(verify)) {
			await_epilog(&batch);
			result = load(verify, error);
		}
	}
	return result;
}

void verify_free(struct verify *verify)
{
	config_file_free(&verify->config_file);
	candidates_free(&verify->candidates);
	nodes_free(&verify->table);
	findings_free(&verify->asides);
	free(verify->nodes);
}

enum severity verify_worst(const struct verify *verify)
{
	enum severity worst = SEVERITY_INFO;

	for_each_in(each, verify->nodes, verify->count)
		if (!each->skipped)
			worst = MAX(worst, each->done ? each->proof.finding.severity : SEVERITY_UNKNOWN);
	return verify->others_fail ? SEVERITY_FAIL : worst;
}
