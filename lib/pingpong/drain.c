#include "pingpong/drain.h"

#include <stdlib.h>

#include "drain/drainer.h"
#include "pingpong/drain_rule.h"
#include "slurm/drain_count.h"
#include "slurm/nodes.h"
#include "slurm/own_job.h"
#include "util/log.h"

/* Returns why a fault is not held against its node, or NULL. */
static const char *why_spared(const struct pingpong *pingpong, const struct job_finding *finding,
			      unsigned max_drained, uint32_t job, struct error *error)
{
	const char *shared = drain_rule_shared(&pingpong->roster, &pingpong->findings, finding, max_drained);

	if (shared || finding->code != CODE_SLOW)
		return shared;

	/* Or a user could have a node drained, by filling its link. */
	int busy = own_job_shares_node(job, finding->node->name, error);

	if (busy < 0)
		return error->text;
	return busy ? "another job on it may be using the link" : NULL;
}

/* Returns NULL if it drained the node, and else why not. */
static const char *try_drain(const struct pingpong *pingpong, const struct job_finding *finding,
			     const struct drain_request *request, struct node_notes *table, uint32_t job,
			     struct error *error)
{
	const struct max_drained *max = &request->config->max_drained;
	const struct noted_node *self = node_notes_find(table, request->node);

	if (!self && !(self = node_notes_reload(table, request->node, error)))
		return error->text;
	struct drain_count count = drain_count_take(table, self, max, NULL);
	const char *why_not = why_spared(pingpong, finding, max_drained_limit(max, &count), job, error);

	return why_not ? why_not : drainer_drain_host(request, table, error);
}

static void drain_node(const struct pingpong *pingpong, struct job_finding *finding,
		       const struct config_file *config_file, struct node_notes *table, uint32_t job)
{
	char summary[SUMMARY_SIZE], reason[REASON_SIZE];
	struct config config;
	struct drain_request request = { .node = finding->node->name, .reason = reason, .config = &config };
	struct error error;

	findings_summarize(finding, summary);
	reason_compose(reason, summary, RESUME_BY_PINGPONG);
	const char *why_not = config_for_node(config_file, request.node, &config, &error) < 0
				      ? error.text
				      : try_drain(pingpong, finding, &request, table, job, &error);

	config_free(&config);
	log_open(request.node, job);
	if (why_not) {
		text_format(finding->action, sizeof(finding->action), "not drained: %s", why_not);
		log_line(LOG_WARNING, "did not drain the node after a ping-pong, as %s: %s", why_not, reason);
	} else {
		text_copy(finding->action, sizeof(finding->action), "drained");
		log_line(LOG_WARNING, "drained the node after a ping-pong: %s", reason);
	}
}

/* The state is loaded again, since an admin may have taken the drain over since the list was. */
static int lift(struct pingpong *pingpong, const struct job_node *node, uint32_t job, struct error *error)
{
	struct node_state state;

	if (nodes_load_state(node->name, &state, error) < 0)
		return -1;
	const struct job_port *port = drain_rule_lifts(&pingpong->roster, &pingpong->findings, node, &state.reason);

	if (state.drained_by != BY_US || state.busy || !port)
		return 0;
	if (nodes_undrain(node->name, error) < 0)
		return -1;
	struct job_finding note = {
		.code = (enum code)state.reason.code, .severity = SEVERITY_NOTE, .port = port, .action = "resumed"
	};

	findings_add(&pingpong->findings, note, "passes now");
	log_open(node->name, job);
	log_line(LOG_NOTICE, "resumed the node after a ping-pong; it was drained for %s", state.reason.text);
	return 0;
}

static int lift_drains(struct pingpong *pingpong, uint32_t job, struct error *error)
{
	struct drain *drains = NULL;
	size_t count = 0;
	int result = nodes_list_drains(&drains, &count, error);

	for (size_t i = 0; result == 0 && i < count; i++) {
		const struct job_node *node = roster_find(&pingpong->roster, drains[i].node);

		if (node && drain_rule_lifts(&pingpong->roster, &pingpong->findings, node, &drains[i].reason))
			result = lift(pingpong, node, job, error);
	}
	free(drains);
	return result;
}

int pingpong_drain(struct pingpong *pingpong, const struct config_file *config_file, uint32_t job,
		   struct error *error)
{
	struct findings *findings = &pingpong->findings;
	const struct job_node *last = NULL;
	struct node_notes table = { 0 };

	/* Lifts go first, as they make room under MaxDrained. */
	int result = lift_drains(pingpong, job, error);

	findings_sort(findings);
	for (struct job_finding *each = findings->items; each < findings->items + findings->count; each++)
		if (drain_rule_applies(each) && each->node != last) {
			drain_node(pingpong, each, config_file, &table, job);
			last = each->node;
		}
	node_notes_free(&table);
	return result;
}
