/* Drains the hosts that a sweep finds at fault, each under its own config. */
#include "sweep/sweep.h"

#include "drain/drainer.h"
#include "policy/fabric_event.h"
#include "policy/link_wait.h"
#include "util/log.h"

static bool is_against_host(const struct fault *fault)
{
	return fault->severity == SEVERITY_FAIL && sweep_leads_to_adapter(fault);
}

static void compose(const struct fault *fault, char reason[REASON_SIZE])
{
	struct remote_port remote = { .port = fault->port->node->info.kind == NODE_SWITCH ? fault->port->number
											  : 0 };
	char summary[SUMMARY_SIZE], port[NAME_SIZE];

	text_copy(remote.name, sizeof(remote.name), fault->port->node->name);
	sweep_name_port(fault->peer, port);
	reason_summarize_parts(summary, fault->code, port, fault->message, &remote);
	reason_compose(reason, summary, fault->code == CODE_ERRORS ? RESUME_BY_HAND_ERRORS : RESUME_WHEN_CLEAN);
}

static const char *why_spared(const struct sweep_verdict *verdict, const struct fault *fault)
{
	unsigned hosts, sharers;

	if (!sweep_host(fault)[0])
		return "its description names no host";
	if (fault->why_not_drain)
		return fault->why_not_drain;
	sweep_count_sharers(verdict, fault, &hosts, &sharers);
	return sharers >= fabric_event_quorum(hosts, 0) ? "most hosts on its switch share the fault" : NULL;
}

static void decide(const struct sweep *sweep, struct fault *fault, struct node_notes *table)
{
	const char *host = sweep_host(fault), *why_not = why_spared(&sweep->verdict, fault);
	char reason[REASON_SIZE];
	struct config config;
	struct error error;

	compose(fault, reason);
	if (!why_not) {
		struct drain_request request = { host, reason, &config, sweep_endangers_fabric(fault) };
		int result = config_for_node(&sweep->check->config_file, host, &config, &error);

		why_not = result < 0 ? error.text : drainer_drain_host(&request, table, &error);
		config_free(&config);
	}
	text_format(fault->action, sizeof(fault->action), "%s%s", why_not ? "not drained: " : "drained",
		    why_not ? why_not : "");
	log_open(host[0] ? host : fault->peer->node->name, 0);
	log_line(LOG_WARNING, "%s after a sweep%s%s: %s", why_not ? "did not drain the node" : "drained the node",
		 why_not ? ", as " : "", why_not ? why_not : "", reason);
}

static bool any_may_be_coming_up(const struct sweep_verdict *verdict)
{
	for (const struct fault *fault = verdict->faults; fault < verdict->faults + verdict->fault_count; fault++)
		if (is_against_host(fault) && fault->code == CODE_INIT && !fault->why_not_drain)
			return true;
	return false;
}

int sweep_drain_hosts(struct sweep *sweep, struct error *error)
{
	struct sweep_verdict *verdict = &sweep->verdict;
	struct node_notes table = { 0 };

	/* A port gets the time that a prolog would give it. */
	if (any_may_be_coming_up(verdict)) {
		clock_sleep(LINK_WAIT);
		if (sweep_run(sweep, error) < 0)
			return -1;
	}
	for (struct fault *fault = verdict->faults; fault < verdict->faults + verdict->fault_count; fault++)
		if (is_against_host(fault))
			decide(sweep, fault, &table);
	node_notes_free(&table);
	return 0;
}
