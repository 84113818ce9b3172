/*
 * How a subnet's cabling differs from its file. Adapters and switches get replaced and renamed, so each node is
 * first matched with one of the file's, and then the links are compared.
 */
#include "cli/fabric/sweep_rules.h"

#include <inttypes.h>

#include "cli/common/allocated.h"
#include "rules/rules.h"

/* The same port in the other subnet, or NULL. */
static const struct subnet_port *match_port(const struct subnet_port *port)
{
	return port ? subnet_port_of(port->node->match, port->number) : NULL;
}

/* What the same port leads to in the other subnet, or NULL. */
static const struct subnet_port *match_peer(const struct subnet_port *port)
{
	return match_port(port) ? match_port(port)->peer : NULL;
}

static void pair(struct subnet_node *one, struct subnet_node *other)
{
	if (other && !one->match && !other->match && subnet_is_switch(one) == subnet_is_switch(other)) {
		one->match = other;
		other->match = one;
	}
}

static bool has_kept_a_link(const struct subnet_node *one, const struct subnet_node *other)
{
	for (unsigned number = 1; number <= one->info.port_count && number <= other->info.port_count; number++) {
		const struct subnet_port *a = one->ports[number].peer, *b = other->ports[number].peer;

		if (a && b && a->number == b->number && a->node->info.guid == b->node->info.guid)
			return true;
	}
	return false;
}

/* A card with another name in another place may have gone to another host, so a strict pass leaves it for later. */
static void pair_by_guid(const struct subnet *expected, struct subnet *present, bool strict)
{
	for_each_in(node, present->nodes, present->node_count) {
		struct subnet_node *same = node->match ? NULL : subnet_find(expected, node->info.guid);

		if (same && (!strict || strcmp(node->name, same->name) == 0 || has_kept_a_link(node, same)))
			pair(node, same);
	}
}

struct candidate {
	const char *key; /* first, for array_by_name() */
	struct subnet_node *node;
	bool is_present;
};

/* Pairs the nodes that are alone in both subnets with their name, or with their host's. */
static void pair_by_name(struct subnet *subnets[2], bool by_host)
{
	struct candidate *candidates = NULL;
	size_t count = 0;

	for (int side = 0; side < 2; side++)
		for_each_in(node, subnets[side]->nodes, subnets[side]->node_count)
			if (!node->match && (subnet_is_switch(node) ? !by_host : subnet_names_its_host(node)))
				*ARRAY_APPEND(candidates, count) =
					(struct candidate){ by_host ? node->host : node->name, node, side };
	ARRAY_SORT(candidates, count, array_by_name);
	for_each_run(first, length, candidates, count, array_by_name)
		if (length == 2 && candidates[first].is_present != candidates[first + 1].is_present)
			pair(candidates[first].node, candidates[first + 1].node);
	free(candidates);
}

/* The missing switch to which most of this one's cables used to lead, or NULL. */
static struct subnet_node *predecessor(const struct subnet_node *node)
{
	struct subnet_node *named[UINT8_MAX], *best = NULL;
	unsigned count = 0, most = 0;

	for (unsigned number = 1; number <= node->info.port_count; number++) {
		const struct subnet_port *before = match_peer(node->ports[number].peer);
		unsigned votes = 0;

		if (!before || before->node->match || !subnet_is_switch(before->node))
			continue;
		named[count++] = before->node;
		for (unsigned i = 0; i < count; i++)
			votes += named[i] == before->node;
		if (votes > most) {
			most = votes;
			best = before->node;
		}
	}
	return best;
}

/* Sets `match` on the nodes of both. */
static int match_subnets(struct subnet *expected, struct subnet *present, struct error *error)
{
	struct subnet *subnets[] = { expected, present };
	bool overlap = false;

	for_each_in(node, expected->nodes, expected->node_count)
		node->match = NULL;
	for_each_in(node, present->nodes, present->node_count) {
		node->match = NULL;
		overlap |= subnet_find(expected, node->info.guid) != NULL;
	}
	if (!overlap)
		return error_set(error, "the file has no node of the subnet of %s; is it another rail's?",
				 present->local_port);
	pair_by_guid(expected, present, true);
	pair_by_name(subnets, false);
	pair_by_guid(expected, present, false);
	pair_by_name(subnets, true);

	/* A sweep goes outwards, so a switch that lies behind another new one is matched after it. */
	for_each_in(node, present->nodes, present->node_count)
		if (!node->match && subnet_is_switch(node))
			pair(node, predecessor(node));
	return 0;
}

/* A port of the file under today's name, if its node is there. */
static const struct subnet_port *today(const struct subnet_port *expected)
{
	return match_port(expected) ? match_port(expected) : expected;
}

/* Whether a port of the file has a link now. One whose far end is silent has a finding of its own. */
static bool is_linked(const struct subnet_port *expected)
{
	const struct subnet_port *port = match_port(expected);

	return port && (port->peer || (subnet_is_switch(port->node) && port->info.state != STATE_DOWN));
}

static bool is_as_expected(const struct subnet_port *port)
{
	return match_port(match_peer(port)) == port->peer;
}

/* A new card on the cable of one that is gone. It may have no name yet, but it must not be another host's. */
static bool leads_to_replacement(const struct subnet_port *port)
{
	const struct subnet_port *old = match_peer(port);
	const struct subnet_node *card = port->peer->node;

	if (!old || is_linked(old) || match_peer(port->peer) || subnet_is_switch(card) ||
	    subnet_is_switch(old->node) || card->info.guid == old->node->info.guid)
		return false;
	return !subnet_names_its_host(card) || !subnet_names_its_host(old->node) ||
	       strcmp(card->host, old->node->host) == 0;
}

static struct fault start_fault(enum change change, const struct subnet_port *port, const struct subnet_port *peer)
{
	bool is_changed = change == CHANGE_NEW_LINK || change == CHANGE_REPLACED_SWITCH;

	return (struct fault){ .code = CODE_CABLING,
			       .severity = is_changed ? SEVERITY_INFO : code_table[CODE_CABLING].severity,
			       .change = change,
			       .port = port,
			       .peer = peer };
}

/* How well this end suits as the one that stayed: it has a link in the file, at best to the same node as now. */
static int has_stayed(const struct subnet_port *end)
{
	const struct subnet_port *expected = match_peer(end);

	return !expected ? 0 : expected->node->match == end->peer->node ? 2 : 1;
}

static bool judge_wrong_link(const struct subnet_port *port, struct fault *fault)
{
	if (subnet_is_switch(port->peer->node) && has_stayed(port) > has_stayed(port->peer))
		port = port->peer;
	const struct subnet_port *owner = match_peer(port), *place = match_peer(port->peer);
	bool swapped = owner && place && match_peer(place) && match_peer(place) == match_port(owner);

	*fault = start_fault(swapped ? CHANGE_SWAPPED
			     : place ? CHANGE_MOVED
			     : owner ? CHANGE_STRANGER
				     : CHANGE_NEW_LINK,
			     port, port->peer);
	fault->state = port->info.state;
	fault->rate = port->info.rate;
	fault->expected_peer = today(owner);
	fault->expected_port = today(place);
	struct end_name other = subnet_name_end(fault->expected_peer), home = subnet_name_end(fault->expected_port);

	if (swapped)
		text_format(fault->message, MESSAGE_SIZE, "is swapped with %s, expected on %s", other.text,
			    home.text);
	else if (place)
		text_format(fault->message, MESSAGE_SIZE, "was moved here, expected on %s%s%s", home.text,
			    owner ? "; this port is for " : "", owner ? other.text : "");
	else if (owner)
		text_format(fault->message, MESSAGE_SIZE, "has no link in the file, expected %s here", other.text);
	else
		text_copy(fault->message, MESSAGE_SIZE, "is a link between switches that is not in the file");

	/* A host that was off when the file was saved is no news. */
	return owner || place || subnet_is_switch(port->peer->node);
}

/* A link is judged where it is now. Port 0 stands for a switch. */
static bool judge_present(const struct subnet_port *port, struct fault *fault)
{
	const struct subnet_node *node = port->node;

	if (port->number == 0 && subnet_is_switch(node) && node->match &&
	    node->match->info.guid != node->info.guid) {
		*fault = start_fault(CHANGE_REPLACED_SWITCH, port, NULL);
		text_format(fault->message, MESSAGE_SIZE, "the switch has replaced the file's 0x%016" PRIx64,
			    node->match->info.guid);
		return true;
	}
	return port->peer && subnet_stands_for_link(port) && !is_as_expected(port) && !leads_to_replacement(port) &&
	       !leads_to_replacement(port->peer) && judge_wrong_link(port, fault);
}

static bool judge_missing_switch(const struct subnet_node *node, struct fault *fault)
{
	const struct subnet_port *nearest = NULL;
	unsigned to_switches = 0, to_hosts = 0;

	for (unsigned number = 1; number <= node->info.port_count; number++) {
		const struct subnet_port *peer = node->ports[number].peer;

		to_hosts += peer && peer->node->info.kind == NODE_ADAPTER;
		if (!peer || !subnet_is_switch(peer->node))
			continue;
		to_switches++;
		if (!nearest || (peer->node->match && !nearest->node->match))
			nearest = peer;
	}
	*fault = start_fault(CHANGE_MISSING_SWITCH, node->ports, NULL);
	fault->expected_port = today(nearest);
	text_format(fault->message, MESSAGE_SIZE,
		    "the switch is missing, with %u link%s to hosts and %u to switches", to_hosts,
		    to_hosts == 1 ? "" : "s", to_switches);
	if (nearest)
		text_append(fault->message, MESSAGE_SIZE, ", expected on %s",
			    subnet_name_end(fault->expected_port).text);
	return true;
}

/* The link of a missing switch is told with that switch. */
static bool is_lost(const struct subnet_port *expected)
{
	return expected->peer && subnet_stands_for_link(expected) && !is_linked(expected) &&
	       !is_linked(expected->peer) && expected->node->match &&
	       (expected->peer->node->match || !subnet_is_switch(expected->peer->node));
}

/* A host is taken to be switched off unless another of its ports is seen. So is the adapter inside a switch. */
static bool is_off(const struct subnet_node *expected)
{
	const struct subnet_node *node = expected;

	if (expected->match || expected->info.kind == NODE_ROUTER)
		return false;
	if (subnet_names_its_host(expected))
		while ((node = node->sibling) != expected)
			if (node->match)
				return false;
	return true;
}

/* Only what is nowhere now is judged by its port in the file. */
static bool judge_expected(const struct subnet_port *port, struct fault *fault)
{
	if (port->number == 0 && subnet_is_switch(port->node) && !port->node->match)
		return judge_missing_switch(port->node, fault);
	if (!is_lost(port) || is_off(port->peer->node))
		return false;
	*fault = start_fault(CHANGE_MISSING_LINK, today(port), today(port->peer));
	fault->state = STATE_DOWN;
	text_format(fault->message, MESSAGE_SIZE, "is missing, expected a link between these ports%s",
		    sweep_leads_to_adapter(fault) ? ", as the host is on" : "");
	return true;
}

bool cabling_apply_config(struct fault *fault, const struct config *config)
{
	fault->severity = rules_severity(config, CODE_CABLING, fault->severity, fault->severity == SEVERITY_INFO);
	if (sweep_host(fault)[0] && config_leaves_out(config, sweep_port_name(fault->peer).text))
		fault->severity = SEVERITY_OFF;
	return fault->severity != SEVERITY_OFF;
}

static void summarize(const struct subnet *expected, const struct subnet *present, struct cabling_summary *summary)
{
	const char **off = summary->off_hosts = allocated(calloc(expected->port_count + 1, sizeof(*off)));
	size_t count = 0;

	for_each_in(port, present->ports, present->port_count) {
		if (!port->peer || !subnet_stands_for_link(port))
			continue;
		summary->kept_links += is_as_expected(port) || leads_to_replacement(port);
		summary->new_links += !match_peer(port) && !match_peer(port->peer);
	}
	for_each_in(port, expected->ports, expected->port_count) {
		const struct subnet_node *far = port->peer ? port->peer->node : NULL;

		summary->links += subnet_stands_for_link(port);
		if (far && far->info.kind == NODE_ADAPTER && is_lost(port) && is_off(far))
			off[count++] = subnet_names_its_host(far) ? far->host : far->name;
	}
	qsort(off, count, sizeof(*off), array_by_name);
	for (size_t i = 0; i < count; i++)
		if (i == 0 || strcmp(off[i], off[i - 1]) != 0)
			off[summary->off_host_count++] = off[i];
}

int cabling_compare(struct subnet *expected, struct subnet *present, struct sweep_verdict *verdict,
		    struct error *error)
{
	if (match_subnets(expected, present, error) < 0)
		return -1;
	for_each_in(port, present->ports, present->port_count)
		verdict->fault_count += judge_present(port, &verdict->faults[verdict->fault_count]);
	for_each_in(port, expected->ports, expected->port_count)
		verdict->fault_count += judge_expected(port, &verdict->faults[verdict->fault_count]);
	summarize(expected, present, &verdict->cabling);
	return 0;
}
