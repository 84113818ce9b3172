#include "cli/fabric/cabling.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli/fabric/match.h"
#include "rules/rules.h"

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

bool cabling_judge_present(const struct subnet_port *port, struct fault *fault)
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

bool cabling_judge_expected(const struct subnet_port *port, struct fault *fault)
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
	char name[NAME_SIZE];

	fault->severity = rules_severity(config, CODE_CABLING, fault->severity, fault->severity == SEVERITY_INFO);
	if (sweep_host(fault)[0]) {
		sweep_name_port(fault->peer, name);
		if (config_leaves_out(config, name))
			fault->severity = SEVERITY_OFF;
	}
	return fault->severity != SEVERITY_OFF;
}

static int compare_names(const void *one, const void *other)
{
	return strverscmp(*(const char *const *)one, *(const char *const *)other);
}

bool cabling_summarize(const struct subnet *expected, const struct subnet *present, struct cabling_summary *summary)
{
	const char **off = summary->off_hosts = calloc(expected->port_count, sizeof(*off));
	size_t count = 0;

	if (!off)
		return false;
	for (const struct subnet_port *port = present->ports; port < present->ports + present->port_count; port++) {
		if (!port->peer || !subnet_stands_for_link(port))
			continue;
		summary->kept_links += is_as_expected(port) || leads_to_replacement(port);
		summary->new_links += !match_peer(port) && !match_peer(port->peer);
	}
	for (const struct subnet_port *port = expected->ports; port < expected->ports + expected->port_count;
	     port++) {
		const struct subnet_node *far = port->peer ? port->peer->node : NULL;

		summary->links += subnet_stands_for_link(port);
		if (far && far->info.kind == NODE_ADAPTER && is_lost(port) && is_off(far))
			off[count++] = subnet_names_its_host(far) ? far->host : far->name;
	}
	qsort(off, count, sizeof(*off), compare_names);
	for (size_t i = 0; i < count; i++)
		if (i == 0 || strcmp(off[i], off[i - 1]) != 0)
			off[summary->off_host_count++] = off[i];
	return true;
}
