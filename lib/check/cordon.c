#include "check/cordon.h"

#include <string.h>

#include "policy/patience.h"
#include "slurm/cluster.h"
#include "slurm/nodes.h"
#include "slurm/setup.h"
#include "util/log.h"

int cordon_connect(struct error *error)
{
	struct cluster cluster;

	return setup_connect(error) < 0 ? -1 : cluster_load(&cluster, error);
}

static bool is_against_host(const struct fault *fault)
{
	return fault->severity == SEVERITY_FAIL && triage_leads_to_adapter(fault);
}

static void compose(const struct fault *fault, char reason[REASON_SIZE])
{
	struct far_end far_end = { .port = fault->port->node->info.kind == NODE_SWITCH ? fault->port->number : 0 };
	char summary[SUMMARY_SIZE], port[NAME_SIZE];

	text_copy(far_end.name, sizeof(far_end.name), fault->port->node->name);
	triage_name_port(fault->peer, port);
	reason_summarize_parts(summary, fault->code, port, fault->message, &far_end);
	reason_compose(reason, summary, fault->code == CODE_ERRORS ? LIFT_BY_HAND_ERRORS : LIFT_WHEN_MENDED);
}

/* Returns why the host was not drained, or NULL if it was. */
static const char *drain(const struct fault *fault, const struct config *config, const char *reason,
			 struct error *error)
{
	const char *host = triage_host(fault);
	struct claim claim;
	enum fate fate;
	bool ours;

	if (nodes_claim(host, &claim, error) < 0)
		return error->text;
	if (claim.holder != HOLDER_NOBODY)
		return claim.holder == HOLDER_US ? "it is drained already" : "an admin has drained it";
	if (claim.busy)
		return "it is down or rebooting";
	if (config->observe)
		return "Action=observe";
	if (nodes_drain_within(host, reason, triage_endangers_fabric(fault) ? NULL : &config->cap, &fate, &ours,
			       error) < 0)
		return error->text;
	if (ours)
		return NULL;
	return fate == FATE_DRAINED ? "it is drained already" : "MaxDrained is reached";
}

static void decide(const struct patrol *patrol, struct fault *fault)
{
	const char *host = triage_host(fault), *why_not = host[0] ? fault->excuse : "its description names no host";
	char reason[REASON_SIZE];
	struct config config;
	struct error error;

	compose(fault, reason);
	if (!why_not) {
		why_not = patrol_load_config(patrol, host, &config, &error) < 0
				  ? error.text
				  : drain(fault, &config, reason, &error);
		config_free(&config);
	}
	text_format(fault->deed, sizeof(fault->deed), "%s%s", why_not ? "not drained: " : "drained",
		    why_not ? why_not : "");
	log_open(host[0] ? host : fault->peer->node->name, 0);
	log_line(LOG_WARNING, "%s after a sweep%s%s: %s", why_not ? "did not drain the node" : "drained the node",
		 why_not ? ", as " : "", why_not ? why_not : "", reason);
}

static bool any_may_be_coming_up(const struct triage *triage)
{
	for (const struct fault *fault = triage->faults; fault < triage->faults + triage->fault_count; fault++)
		if (is_against_host(fault) && fault->code == CODE_INIT && !fault->excuse)
			return true;
	return false;
}

int cordon_hosts(struct patrol *patrol, struct error *error)
{
	struct triage *triage = &patrol->triage;

	/* A port gets the time that a prolog would give it. */
	if (any_may_be_coming_up(triage)) {
		clock_sleep(USUAL_WAIT);
		if (patrol_run(patrol, error) < 0)
			return -1;
	}
	for (struct fault *fault = triage->faults; fault < triage->faults + triage->fault_count; fault++)
		if (is_against_host(fault))
			decide(patrol, fault);
	return 0;
}
