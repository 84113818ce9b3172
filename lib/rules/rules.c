/* The order of judgement: the rules' defaults, then Fail=, Warn= and Off=, then Ports=. */
#include "rules/rules.h"

#include "rules/judging.h"

/* Caps a severity. `hung` is lowered to unknown rather than to a warning, as nothing is known of the ports. */
static enum severity at_most(enum code code, enum severity severity, enum severity most)
{
	return MIN(severity, code == CODE_HUNG && most == SEVERITY_WARN ? SEVERITY_UNKNOWN : most);
}

static void lower(struct finding *finding, enum severity to)
{
	finding->severity = at_most(finding->code, finding->severity, to);
}

enum severity rules_severity(const struct config *config, enum code code, enum severity severity, bool fixed)
{
	enum severity to = config->codes[code].to;

	if (!config->codes[code].moved || severity == SEVERITY_OFF || severity == SEVERITY_UNKNOWN)
		return severity;
	if (code == CODE_HUNG)
		return at_most(code, severity, MAX(to, SEVERITY_WARN));
	return fixed ? MIN(severity, to) : to;
}

static void move_severities(struct verdict *verdict, const struct config *config)
{
	unsigned kept = 0;

	for_each_finding(finding, verdict) {
		finding->severity = rules_severity(config, finding->code, finding->severity, finding->fixed);
		if (finding->severity != SEVERITY_OFF)
			verdict->findings[kept++] = *finding;
	}
	verdict->finding_count = kept;
}

static bool touches_any(const struct finding *finding, const struct snapshot *snapshot, const bool ports[MAX_PORTS])
{
	for (unsigned i = 0; i < snapshot->port_count; i++)
		if (ports[i] && verdict_touches(finding, snapshot, &snapshot->ports[i]))
			return true;
	return false;
}

/* A port that has never worked, beside RoCE rails, does not make it an InfiniBand node. */
static bool uses_infiniband(const struct judging *judging)
{
	for_each_port(port, judging->snapshot) {
		const struct port_memory *memory = history_of_port(judging->history, judging->snapshot, port);

		if (port->role == ROLE_JUDGED && port->layer == LAYER_INFINIBAND &&
		    (port->state != STATE_DOWN || port->lid || (memory && memory->was_active)))
			return true;
	}
	return false;
}

/* An Ethernet port may be an onboard NIC that no job uses, so it fails only if a Ports= line needs it. */
static void lower_other_layers(struct judging *judging, const bool needed[MAX_PORTS])
{
	bool beside_infiniband = uses_infiniband(judging);

	for_each_finding(finding, judging->verdict) {
		if (finding->layer == LAYER_INFINIBAND || touches_any(finding, judging->snapshot, needed))
			continue;
		if (beside_infiniband && finding->layer != LAYER_UNREAD)
			lower(finding, SEVERITY_INFO);
		else if (finding->severity == SEVERITY_FAIL)
			lower(finding, SEVERITY_WARN);
	}
}

static void lower_surplus(struct judging *judging, const bool needed[MAX_PORTS])
{
	for_each_finding(finding, judging->verdict)
		if (!touches_any(finding, judging->snapshot, needed))
			lower(finding, SEVERITY_INFO);
}

static bool is_never_for_jobs(const struct snapshot *snapshot, const struct port *port)
{
	return port->role == ROLE_EXCLUDED || port->is_excluded || port->role == ROLE_NO_RAIL ||
	       snapshot_adapter_of(snapshot, port)->lacks_datagrams;
}

static enum use use_of(const struct judging *judging, const struct port *port)
{
	bool is_active = port->state == STATE_ACTIVE;
	bool is_bystander =
		port->role == ROLE_VIRTUAL || port->role == ROLE_IWARP; /* not judged, but jobs keep it */

	if (port->role == ROLE_NVLINK || (is_active && is_never_for_jobs(judging->snapshot, port)))
		return USE_HARMFUL;
	if (is_bystander && port->state == STATE_UNREAD)
		return USE_SPARE;
	if (!is_active || (port->role != ROLE_JUDGED && !is_bystander))
		return USE_NONE;
	if (!config_allows_layer(judging->config, port->layer))
		return USE_HARMFUL;
	if (is_bystander)
		return USE_SPARE;
	if (judging_find(judging, port, CODE_PHANTOM))
		return USE_HARMFUL;
	const struct finding *worst = judging_worst_of(judging, port);
	if (worst && (worst->severity == SEVERITY_FAIL || links_has_no_uplink(judging->snapshot, port)))
		return USE_FAILING;
	return port->lacks_ip ? USE_SPARE : USE_GOOD;
}

/* A hung adapter explains why the probe did not end; any other trouble leaves the whole node in doubt. */
static void judge_probe(struct judging *judging)
{
	const struct snapshot *snapshot = judging->snapshot;
	bool explained =
		verdict_has(judging->verdict, CODE_HUNG, snapshot->listed ? SEVERITY_INFO : SEVERITY_UNKNOWN);

	if (snapshot->trouble[0] && !explained)
		judging_other(judging, CODE_UNREADABLE, "", "could not be checked: %s", snapshot->trouble);
	if (snapshot->providers_in_doubt && !judging_is_off(judging, CODE_VERBS))
		judging_other(judging, CODE_UNREADABLE, "",
			      "could not be checked for providers: libibverbs crashed or ran out of time");
}

static void recall_link(struct port_query *query, const struct link_memory *link, int64_t now)
{
	if (!query->enabled_lanes)
		query->enabled_lanes = link->enabled_lanes;
	if (query->sm == TEST_NOT_RUN && link->sm_silent_at && now - link->sm_silent_at <= QUERY_LIFE) {
		query->sm = TEST_FAILED;
		query->sm_lid = link->sm_lid;
	}
}

/* Fills in the verdict's queries from this check's, which may be NULL, and from the history. */
static void recall_queries(struct judging *judging, const struct port_query *fresh)
{
	const struct snapshot *snapshot = judging->snapshot;

	for (unsigned i = 0; i < snapshot->port_count; i++) {
		const struct port_memory *memory = history_of_port(judging->history, snapshot, &snapshot->ports[i]);
		struct port_query *query = &judging->verdict->queries[i];

		*query = fresh ? fresh[i] : (struct port_query){ 0 };
		if (memory && !query->answered)
			query->remote = memory->remote;
		if (memory && judging->config->mads)
			recall_link(query, &memory->link, judging->history->lifetime.now);
	}
}

void rules_judge(const struct snapshot *snapshot, const struct port_query *queries, const struct history *history,
		 const struct config *config, struct verdict *verdict)
{
	struct judging judging = { snapshot, history, config, verdict };
	bool needed[MAX_PORTS] = { false }, all_met = false;

	verdict->finding_count = 0;
	recall_queries(&judging, queries);
	devices_judge(&judging);
	incidents_judge(&judging);
	if (snapshot->listed) {
		links_judge(&judging);
		counters_judge(&judging);
		firmware_judge(&judging);
	}
	move_severities(verdict, config);
	if (snapshot->listed && config->expectation_count > 0)
		ports_lines_judge(&judging, needed, &all_met);
	lower_other_layers(&judging, needed);

	/* This comes before lower_surplus(), as jobs are kept off a failing port that Ports= does not need. */
	for (unsigned i = 0; i < snapshot->port_count; i++)
		verdict->uses[i] = snapshot->listed ? use_of(&judging, &snapshot->ports[i]) : USE_NONE;
	if (all_met)
		lower_surplus(&judging, needed);
	judge_probe(&judging);
	incidents_explain(&judging);

	qsort(verdict->findings, verdict->finding_count, sizeof(struct finding), verdict_compare);
	verdict->severity = verdict->finding_count ? verdict->findings[0].severity : SEVERITY_INFO;
}
