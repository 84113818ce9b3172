/* Ports= lines: which ports count towards them, and which port is to blame when too few do. */
#include <stdlib.h>

#include "rules/judging.h"
#include "rules/matching.h"

struct expecting {
	struct judging *judging;
	struct matching matching;
	enum severity worst[MAX_PORTS]; /* of each port's findings */
	bool *needed;			/* the ports that count, and those that are blamed */
};

static size_t index_of(const struct expecting *expecting, const struct port *port)
{
	return (size_t)(port - expecting->judging->snapshot->ports);
}

static struct finding *find(const struct judging *judging, const struct port *port, enum code code)
{
	for (unsigned i = 0; i < judging->verdict->finding_count; i++)
		if (judging->verdict->findings[i].port == port && judging->verdict->findings[i].code == code)
			return &judging->verdict->findings[i];
	return NULL;
}

/* A bond's members share its address, and Off=address is for sites that give none. A phantom port never counts. */
static bool needs_an_address(const struct judging *judging, const struct port *port)
{
	if (!port->lacks_ip || snapshot_is_standby(judging->snapshot, port))
		return false;
	return rules_severity(judging->config, CODE_ADDRESS, SEVERITY_WARN, false) != SEVERITY_OFF ||
	       find(judging, port, CODE_PHANTOM);
}

static bool is_in_doubt(const struct port *port)
{
	return port->state == STATE_UNREAD || port->layer == LAYER_UNREAD || !port->rate.mbps;
}

/*
 * Sure ports before doubtful ones, so that a doubt stands only where it matters; then those with an address, the
 * fast and the sound.
 */
static int compare_candidates(const void *one, const void *other, void *context)
{
	const struct expecting *expecting = context;
	const struct port *a = *(const struct port *const *)one, *b = *(const struct port *const *)other;
	int graver = (int)expecting->worst[index_of(expecting, a)] - (int)expecting->worst[index_of(expecting, b)];

	if (is_in_doubt(a) != is_in_doubt(b))
		return is_in_doubt(a) ? 1 : -1;
	if (a->lacks_ip != b->lacks_ip)
		return a->lacks_ip ? 1 : -1;
	if (a->rate.mbps != b->rate.mbps)
		return a->rate.mbps > b->rate.mbps ? -1 : 1;
	return graver ? graver : (a > b) - (a < b);
}

static void find_candidates(struct expecting *expecting)
{
	struct matching *matching = &expecting->matching;

	for_each_port(port, expecting->judging->snapshot) {
		const struct finding *worst = judging_worst_of(expecting->judging, port);
		enum severity severity = worst ? worst->severity : SEVERITY_OFF;

		expecting->worst[index_of(expecting, port)] = severity;
		if (port->role == ROLE_JUDGED && (port->state == STATE_ACTIVE || port->state == STATE_UNREAD) &&
		    !needs_an_address(expecting->judging, port) && severity != SEVERITY_FAIL)
			matching->candidates[matching->candidate_count++] = port;
	}
	qsort_r(matching->candidates, matching->candidate_count, sizeof(const struct port *), compare_candidates,
		expecting);
}

/* How strongly a port suggests itself as the one that the line was written for; 0 if it does not. */
static unsigned suspicion(const struct expecting *expecting, int line, const struct port *port)
{
	const struct snapshot *snapshot = expecting->judging->snapshot;
	const struct matching *matching = &expecting->matching;
	const struct expectation *expectation = &matching->config->expectations[line];
	enum severity worst = expecting->worst[index_of(expecting, port)];
	bool same_model = false, same_layer = matching->met[line] == 0 || worst == SEVERITY_FAIL;

	if (port->role != ROLE_JUDGED || expecting->needed[index_of(expecting, port)] ||
	    !matching_concerns(expectation, port))
		return 0;
	for (unsigned i = 0; i < matching->candidate_count; i++) {
		const struct port *counted = matching->candidates[i];

		if (matching->owners[i] != line || counted->layer != port->layer)
			continue;
		same_layer = true;
		same_model |=
			snapshot_adapter_of(snapshot, counted)->model == snapshot_adapter_of(snapshot, port)->model;
	}

	/* Where an adapter is known to be missing, a port with nothing against it is a bystander. */
	if (!same_layer || (worst < SEVERITY_WARN && !expectation->name &&
			    verdict_has(expecting->judging->verdict, CODE_ABSENT, SEVERITY_WARN)))
		return 0;
	return 1 + (port->layer == LAYER_INFINIBAND) + 2 * (port->state != STATE_DOWN && !port->lacks_ip) +
	       4 * (unsigned)(worst >= SEVERITY_WARN ? worst : 0) + 32 * same_model;
}

/* The finding that says why an otherwise sound port does not count, made anew if no rule has made it. */
static struct finding *explain(struct judging *judging, const struct expectation *expectation,
			       const struct port *port)
{
	enum code code = CODE_SLOW;
	char message[MESSAGE_SIZE];

	if (port->state != STATE_ACTIVE) {
		code = port->state == STATE_DOWN && !snapshot_awaits_sm(port) ? CODE_DOWN : CODE_INIT;
		text_format(message, sizeof(message), "is %s (%s), expected ACTIVE", link_state_name(port->state),
			    link_phys_state_name(port->phys_state));
	} else if (needs_an_address(judging, port)) {
		code = find(judging, port, CODE_PHANTOM) ? CODE_PHANTOM : CODE_ADDRESS;
		text_copy(message, sizeof(message), "is ACTIVE Ethernet with no IP address, expected one");
	} else if (find(judging, port, CODE_DEGRADED)) {
		return find(judging, port, CODE_DEGRADED);
	} else {
		code = find(judging, port, CODE_NARROW) ? CODE_NARROW : CODE_SLOW;
		text_format(message, sizeof(message), "is %s, expected %s", snapshot_rate_text(port).text,
			    link_gbps(expectation->least_mbps).text);
	}
	struct finding *finding = find(judging, port, code);
	if (!finding)
		return judging_port(judging, code, port, "%s", message);
	text_copy(finding->message, sizeof(finding->message), message);
	return finding;
}

static bool blame_a_port(struct expecting *expecting, int line)
{
	const struct port *blamed = NULL;
	unsigned most = 0;

	for_each_port(port, expecting->judging->snapshot) {
		unsigned score = suspicion(expecting, line, port);

		if (score > most) {
			most = score;
			blamed = port;
		}
	}
	if (!blamed)
		return false;
	expecting->needed[index_of(expecting, blamed)] = true;
	if (expecting->worst[index_of(expecting, blamed)] != SEVERITY_FAIL)
		explain(expecting->judging, &expecting->matching.config->expectations[line], blamed)->severity =
			SEVERITY_FAIL;
	return true;
}

static bool bears_a_rail(const struct snapshot *snapshot, const struct adapter *card)
{
	for_each_adapter(adapter, snapshot)
		if (snapshot_uplinks_below(snapshot, adapter) == card)
			return true;
	return false;
}

/* ibstat lists devices that do not count, so an admin would wonder. */
static void name_what_does_not_count(const struct snapshot *snapshot, const struct expectation *expectation,
				     char message[MESSAGE_SIZE])
{
	const char *name = expectation->name;

	for_each_adapter(adapter, snapshot) {
		if (adapter->role == ROLE_NO_PORTS &&
		    (name ? snapshot_name_covers(adapter->name, name) : !bears_a_rail(snapshot, adapter))) {
			text_append(message, MESSAGE_SIZE,
				    " (%s has no GIDs: RoCE is off, or it is in switchdev mode)", adapter->name);
			return;
		}
		if ((adapter->role == ROLE_IWARP || adapter->role == ROLE_NO_RAIL) && !name) {
			text_append(message, MESSAGE_SIZE, " (%s is %s, and counts only by name)", adapter->name,
				    adapter->role == ROLE_IWARP ? "iWARP" : "no rail");
			return;
		}
	}
}

static void report_absence(struct judging *judging, const struct expectation *expectation, unsigned met)
{
	char kind[MESSAGE_SIZE] = "";
	struct finding *finding;

	if (expectation->layer != LAYER_UNREAD)
		text_append(kind, sizeof(kind), " on %s", link_layer_name(expectation->layer));
	if (expectation->least_mbps)
		text_append(kind, sizeof(kind), " at %s", link_gbps(expectation->least_mbps).text);
	if (expectation->name)
		finding = judging_other(judging, CODE_ABSENT, expectation->name,
					"is not there%s, expected by the config", kind);
	else
		finding = judging_other(judging, CODE_ABSENT, "", "has %u usable port%s%s, expected %u", met,
					met == 1 ? "" : "s", kind, expectation->count);
	if (expectation->layer != LAYER_INFINIBAND)
		name_what_does_not_count(judging->snapshot, expectation, finding->message);
}

/* A name that stands on two lines is not a second port, and one that is not judged cannot fall short. */
static bool is_excused(const struct expecting *expecting, const struct expectation *expectation)
{
	if (!expectation->name)
		return false;
	for_each_port(port, expecting->judging->snapshot)
		if (matching_concerns(expectation, port) && port->role != ROLE_NO_RAIL &&
		    (port->role != ROLE_JUDGED ||
		     (expecting->needed[index_of(expecting, port)] && port->rate.mbps >= expectation->least_mbps)))
			return true;
	return config_names_cover(&expecting->matching.config->ignore, expectation->name);
}

void ports_lines_judge(struct judging *judging, bool needed[MAX_PORTS], bool *all_met)
{
	struct expecting expecting = { .judging = judging, .matching.config = judging->config, .needed = needed };
	const struct matching *matching = &expecting.matching;

	find_candidates(&expecting);
	matching_solve(&expecting.matching);
	for (unsigned i = 0; i < matching->candidate_count; i++)
		needed[index_of(&expecting, matching->candidates[i])] = matching->owners[i] != UNMATCHED;

	*all_met = true;
	for (int line = 0; line < (int)judging->config->expectation_count; line++) {
		const struct expectation *expectation = &judging->config->expectations[line];
		unsigned missing = expectation->count - matching->met[line];

		if (missing == 0 || is_excused(&expecting, expectation))
			continue;
		*all_met = false;
		while (missing > 0 && blame_a_port(&expecting, line))
			missing--;
		if (missing > 0)
			report_absence(judging, expectation, matching->met[line]);
	}
}
