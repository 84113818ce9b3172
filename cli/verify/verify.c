#include "cli/verify/verify.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli/pingpong/drain.h"
#include "cli/slurm/test_job.h"
#include "cli/verify/batch.h"
#include "cli/view/node_list.h"
#include "slurm/nodes.h"
#include "util/array.h"
#include "util/macros.h"

#define EPILOG_WAIT (10 * SECOND)
#define NO_PARTNER "no sound idle node is free to be its partner"

struct run {
	struct verify *verify;
	const struct verify_request *request;

	/* Loaded afresh for each batch. */
	struct candidates candidates;
	struct node_table table;

	struct batch batch;
	struct verified *subjects[BATCH_SUBJECTS];
	time_t started;
};

static int load(struct run *run, struct error *error)
{
	candidates_free(&run->candidates);
	if (candidates_load(&run->candidates, pingpong_span(&run->request->options), error) < 0)
		return -1;
	return nodes_load_table(&run->table, 0, error);
}

static const struct slurm_node *node_of(const struct run *run, const char *name)
{
	static const struct slurm_node deleted;
	const struct slurm_node *node = node_table_find(&run->table, name);

	return node ? node : &deleted;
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

static void leave_untested(const struct run *run, struct verified *subject, const char *why)
{
	subject->proof = drain_rule_untested(why);
	leave_as_it_is(subject, node_of(run, subject->node));
}

static void skip_if_failing(const struct run *run, struct verified *subject, const struct node_note *note)
{
	for_each_in(each, note->findings, note->finding_count)
		if (each->severity == SEVERITY_FAIL && !testbed_is_past(each->code) && !subject->skipped) {
			subject->proof.finding = *each;
			subject->skipped = true;
			leave_as_it_is(subject, node_of(run, subject->node));
		}
}

static int list_named(struct run *run, struct error *error)
{
	struct testbed named = { 0 };
	int result = pingpong_list_nodes(&named, run->request->nodes, error);

	for (unsigned i = 0; result == 0 && i < named.node_count; i++)
		if (candidates_find(&run->candidates, named.nodes[i].name))
			text_copy(run->verify->nodes[run->verify->count++].node, NODE_NAME_SIZE,
				  named.nodes[i].name);
		else
			result = error_set(error, "the controller knows no node \"%s\"", named.nodes[i].name);
	testbed_free(&named);
	return result;
}

static int list_subjects(struct run *run, struct error *error)
{
	struct verify *verify = run->verify;

	if (!(verify->nodes = calloc(run->candidates.count + 1, sizeof(*verify->nodes))))
		return error_set(error, "out of memory");
	if (run->request->nodes)
		return list_named(run, error);
	for (size_t i = 0; i < run->candidates.count; i++) {
		const struct candidate *candidate = &run->candidates.nodes[i];
		const struct slurm_node *node = node_of(run, candidate->name);
		struct verified *subject = &verify->nodes[verify->count];

		if (run->request->idle ? candidate->availability != AVAILABLE_IDLE : node->drained_by != BY_US)
			continue;
		text_copy(subject->node, sizeof(subject->node), candidate->name);
		verify->count++;
		if (!run->request->idle)
			skip_if_failing(run, subject, &node->note);
	}
	return 0;
}

static const char *find_obstacle(const struct run *run, const struct candidate *candidate)
{
	if (!candidate)
		return "the controller no longer knows it";
	if (run->request->idle && candidate->availability != AVAILABLE_IDLE)
		return "it is not idle and in service";
	return candidates_obstacle(candidate->availability);
}

static void fill_batch(struct run *run)
{
	run->batch = (struct batch){ 0 };
	for_each_in(each, run->verify->nodes, run->verify->count) {
		if (each->done)
			continue;
		const struct candidate *candidate = candidates_find(&run->candidates, each->node);
		const char *obstacle = find_obstacle(run, candidate);

		if (obstacle) {
			leave_untested(run, each, obstacle);
			each->skipped = !run->request->nodes;
		} else if (batch_take(&run->batch, candidate)) {
			run->subjects[run->batch.count - 1] = each;
		}
	}
}

/* The last node of a batch is in service. */
static int give_way(void *context, struct error *error)
{
	const struct run *run = context;
	int64_t job = waiting_jobs_find(run->batch.nodes[run->batch.count - 1]->name, run->started, error);

	return job > 0 ? error_set(error, "it gave way to job %" PRId64, job) : (int)job;
}

static void announce(const struct run *run, const char **names)
{
	unsigned subject_count = run->batch.subject_count, partner_count = run->batch.count - subject_count;
	char *subjects = node_list_format(names, subject_count), text[2 * LINE_SIZE];
	char *partners = node_list_format(names + subject_count, partner_count);

	if (subjects && partners) {
		text_format(text, sizeof(text), "testing %s%s%s for %s", subjects, partner_count ? " with " : "",
			    partners, text_span(run->request->options.rounds.duration).text);
		run->request->announce(text);
	}
	free(subjects);
	free(partners);
}

static int send_traffic(struct run *run, struct pingpong *pingpong, struct error *error)
{
	struct pingpong_options options = run->request->options;
	const char *names[ARRAY_SIZE(run->batch.nodes)];

	for (unsigned i = 0; i < run->batch.count; i++)
		names[i] = run->batch.nodes[i]->name;
	announce(run, names);
	if (testbed_init(&pingpong->testbed, names, run->batch.count) < 0)
		return error_set(error, "out of memory");
	for (unsigned i = 0; i < run->batch.count; i++)
		testbed_find(&pingpong->testbed, run->batch.nodes[i]->name)->on_trial =
			run->batch.nodes[i]->availability == AVAILABLE_DRAINED;

	/* Only a test that an admin has asked for by name goes ahead of jobs. */
	options.session.yields = run->request->idle || !run->request->nodes;
	options.rounds.may_go_on = options.session.yields ? give_way : NULL;
	options.rounds.context = run;
	options.rounds.reads_counters = options.changes_drains = true;
	run->started = time(NULL);
	return pingpong_run(pingpong, &run->candidates, run->request->config_file, &options, error);
}

static void conclude(struct run *run, const struct pingpong *pingpong, struct verified *subject,
		     struct node_table *table)
{
	const struct job_node *tested = testbed_find(&pingpong->testbed, subject->node);
	const struct slurm_node *node = pingpong_before(pingpong, subject->node);
	struct drain_test test = { .node = subject->node,
				   .config_file = run->request->config_file,
				   .name = "verify" };
	struct proof *proof = &subject->proof;

	/* A health check may have returned it while the tasks were starting. */
	bool may_drain = run->request->idle || node_of(run, subject->node)->drained_by == BY_US;

	*proof = drain_rule_judge(&pingpong->testbed, &pingpong->findings, tested,
				  node->drained_by == BY_US ? &node->ours : NULL);
	if (!pingpong->rounds && tested->trouble.severity == SEVERITY_OFF &&
	    proof->finding.severity != SEVERITY_FAIL && tested->port_count)
		*proof = drain_rule_untested(NO_PARTNER);
	leave_as_it_is(subject, node);
	test.finding = proof->finding;
	if (proof->is_conclusive && (node->drained_by == BY_US || (may_drain && proof->fault))) {
		enum drain_outcome outcome = pingpong_apply(pingpong, &test, table, subject->action);

		if (proof->finding.severity == SEVERITY_INFO &&
		    (outcome == OUTCOME_NONE || outcome == OUTCOME_OURS))
			proof->finding.severity = SEVERITY_UNKNOWN;
	} else if (node->drained_by == BY_NOBODY && proof->fault) {
		text_format(subject->action, sizeof(subject->action), "not drained: %s",
			    proof->spared ? proof->spared : "only --idle drains");
	}
	proof->fault = NULL;
}

static bool is_subject(const struct run *run, const struct job_node *node)
{
	for (unsigned i = 0; node && i < run->batch.subject_count; i++)
		if (strcmp(run->subjects[i]->node, node->name) == 0)
			return true;
	return false;
}

/* Takes their messages over. A subject's own line has only its worst finding, and never a difference from others.
 */
static void keep_asides(struct run *run, struct findings *findings)
{
	struct verify *verify = run->verify;

	for_each_in(each, findings->items, findings->count) {
		if (is_subject(run, each->node) && each->severity > SEVERITY_INFO && each->code != CODE_MISMATCH)
			continue;
		struct aside *aside = ARRAY_ADD(verify->asides, verify->aside_count);

		if (!aside)
			return;
		*aside = (struct aside){ .code = each->code, .severity = each->severity, .message = each->message };
		each->message = NULL;
		text_copy(aside->node, sizeof(aside->node), each->node ? each->node->name : "");
		text_copy(aside->port, sizeof(aside->port), each->port ? each->port->name : "");
	}
}

static void run_batch(struct run *run)
{
	struct pingpong pingpong = { 0 };
	struct node_table table = { 0 };
	struct error why = { NO_PARTNER };
	bool tested = batch_add_partners(&run->batch, &run->candidates, &run->table) &&
		      send_traffic(run, &pingpong, &why) == 0;

	for (unsigned i = 0; !pingpong.session.steps.interrupted_by && i < run->batch.subject_count; i++)
		if (tested)
			conclude(run, &pingpong, run->subjects[i], &table);
		else
			leave_untested(run, run->subjects[i], why.text);
	keep_asides(run, &pingpong.findings);
	run->verify->interrupted_by = pingpong_release(&pingpong);
	pingpong_free(&pingpong);
	nodes_free(&table);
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
	struct error ignored;

	for (unsigned i = 0; i < batch->count; i++)
		while (clock_uptime() < deadline && nodes_load_one(&one, batch->nodes[i]->name, &ignored) == 0 &&
		       one.count && one.nodes->has_jobs)
			clock_sleep(SECOND);
	nodes_free(&one);
}

int verify_run(struct verify *verify, const struct verify_request *request, struct error *error)
{
	struct run run = { .verify = verify, .request = request };

	*verify = (struct verify){ 0 };
	int result = load(&run, error) < 0 ? -1 : list_subjects(&run, error);

	while (result == 0 && is_any_left(verify)) {
		fill_batch(&run);
		if (run.batch.count)
			run_batch(&run);
		if (verify->interrupted_by) {
			result = error_set(error, "interrupted");
		} else if (is_any_left(verify)) {
			await_epilog(&run.batch);
			result = load(&run, error);
		}
	}
	candidates_free(&run.candidates);
	nodes_free(&run.table);
	return result;
}

void verify_free(struct verify *verify)
{
	for (size_t i = 0; i < verify->aside_count; i++)
		free(verify->asides[i].message);
	free(verify->asides);
	free(verify->nodes);
}

enum severity verify_worst(const struct verify *verify)
{
	enum severity worst = SEVERITY_INFO;

	for_each_in(each, verify->nodes, verify->count)
		if (!each->skipped)
			worst = MAX(worst, each->done ? each->proof.finding.severity : SEVERITY_UNKNOWN);
	return worst;
}
