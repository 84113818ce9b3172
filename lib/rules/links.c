/* The rules on one port's link: narrow, down, init, slow, degraded, no-sm, phantom and unreadable. */
#include <string.h>

#include "rules/judging.h"

/* The node's judged InfiniBand ports, taken together. One that could not be read counts as ACTIVE. */
struct infiniband {
	bool any_active, any_up, any_was_up;
	bool beside_roce; /* an Ethernet port is up or has worked, and may be what jobs use */
};

static bool was_in_use(const struct judging *judging, const struct port *port)
{
	const struct port_memory *memory = history_of_port(judging->history, judging->snapshot, port);

	return memory ? !memory->retired && (memory->was_active || port->lid) : port->lid;
}

static bool has_lost_roce_card(const struct history *history)
{
	for_each_in(memory, history->adapters, history->adapter_count)
		for (unsigned i = 0; memory->gone && i < memory->port_count; i++)
			if (memory->ports[i].was_active && memory->ports[i].layer == LAYER_ETHERNET)
				return true;
	return false;
}

static struct infiniband add_up(const struct judging *judging)
{
	struct infiniband all = { .beside_roce = has_lost_roce_card(judging->history) };

	for_each_port(port, judging->snapshot) {
		all.beside_roce |= port->layer == LAYER_ETHERNET && !port->is_excluded &&
				   (snapshot_is_live(port) || was_in_use(judging, port));
		if (port->role != ROLE_JUDGED || (port->layer != LAYER_INFINIBAND && port->layer != LAYER_UNREAD))
			continue;
		all.any_active |= port->state == STATE_ACTIVE || port->state == STATE_UNREAD;
		all.any_up |= port->state != STATE_DOWN || snapshot_awaits_sm(port);
		all.any_was_up |= was_in_use(judging, port);
	}
	return all;
}

static void judge_down(struct judging *judging, const struct port *port, struct infiniband all)
{
	const char *phys_state = link_phys_state_name(port->phys_state);

	if (was_in_use(judging, port) && port->lid)
		judging_port(judging, CODE_DOWN, port, "is DOWN (%s) but holds LID %u, expected ACTIVE", phys_state,
			     port->lid);
	else if (was_in_use(judging, port))
		judging_port(judging, CODE_DOWN, port, "is DOWN (%s), expected ACTIVE as before", phys_state);
	else if (port->layer == LAYER_INFINIBAND && !all.any_up && !all.any_was_up)
		judging_port(judging, CODE_DOWN, port, "is DOWN (%s), expected at least one InfiniBand port up",
			     phys_state)
			->severity = SEVERITY_WARN;
}

/* A sound RoCE node can have a BlueField to spare, whose InfiniBand port is DOWN with LinkUp for good. */
static void judge_init(struct judging *judging, const struct port *port, struct infiniband all)
{
	bool is_spare = port->state == STATE_DOWN && all.beside_roce && !all.any_was_up;

	judging_rule(judging, CODE_INIT, port, link_judge_init(port->state, all.any_active || is_spare));
}

static bool judge_narrow(struct judging *judging, const struct port *port)
{
	enum family family = snapshot_adapter_of(judging->snapshot, port)->family;
	unsigned lanes = judging_query(judging, port)->enabled_lanes;

	return judging_rule(judging, CODE_NARROW, port, link_judge_width(port->rate, lanes, family));
}

/* Whether two ports should be equally fast. A bond and a single link need not, nor a storage port and a rail. */
static bool serves_alike(const struct port *port, const struct port *other)
{
	return snapshot_is_live(other) && !other->lacks_ip && other->layer == port->layer &&
	       other->bond.count == port->bond.count && other->is_excluded == port->is_excluded;
}

static const struct port *fastest_sibling(const struct snapshot *snapshot, const struct port *port)
{
	const char *board = snapshot_adapter_of(snapshot, port)->board;
	const struct port *fastest = port;

	for_each_port(other, snapshot)
		if (other->rate.mbps > fastest->rate.mbps && serves_alike(port, other) && board[0] &&
		    strcmp(snapshot_adapter_of(snapshot, other)->board, board) == 0)
			fastest = other;
	return fastest;
}

static void judge_slow(struct judging *judging, const struct port *port)
{
	const struct port_memory *memory = history_of_port(judging->history, judging->snapshot, port);
	const struct port *sibling = fastest_sibling(judging->snapshot, port);
	uint32_t model = snapshot_adapter_of(judging->snapshot, port)->model;
	struct phrase rate = snapshot_rate_text(port);

	if (sibling != port && !ports_lines_mean_it_slower(judging->config, port))
		judging_port(judging, CODE_SLOW, port, "is %s, expected %s like %s", rate.text,
			     link_gbps(sibling->rate.mbps).text, sibling->name);
	else if (memory && memory->best_mbps > port->rate.mbps)
		judging_port(judging, CODE_SLOW, port, "is %s, expected %s as in the past week", rate.text,
			     link_gbps(memory->best_mbps).text);
	else if (port->layer == LAYER_INFINIBAND)
		judging_rule(judging, CODE_SLOW, port, link_judge_speed(port->rate, model));
}

static bool judge_phantom(struct judging *judging, const struct port *port)
{
	const struct snapshot *snapshot = judging->snapshot;

	for_each_port(other, snapshot) {
		if (snapshot_is_live(other) && other->layer == LAYER_INFINIBAND &&
		    snapshot_same_card(snapshot_adapter_of(snapshot, port), snapshot_adapter_of(snapshot, other))) {
			/* Ethernet findings are lowered beside InfiniBand, which would undo Warn=phantom. */
			judging_port(judging, CODE_PHANTOM, port,
				     "is ACTIVE Ethernet with no IP address, expected InfiniBand like %s",
				     other->name)
				->layer = LAYER_INFINIBAND;
			return true;
		}
	}
	return false;
}

/* All of a bond's members should be up. A plane should only if it has been, as it may have no cable. */
static unsigned expected_up(const struct judging *judging, const struct adapter *card,
			    const struct members *members)
{
	const struct adapter_memory *memory = card ? history_of_adapter(judging->history, card) : NULL;

	if (members->is_bond)
		return (1U << members->count) - 1;
	return members->up | (memory ? memory->planes : 0);
}

static void name_links(const struct members *members, unsigned links, char *list, size_t size)
{
	list[0] = '\0';
	for (unsigned i = 0; i < MAX_MEMBERS; i++) {
		if (!(links >> i & 1))
			continue;
		text_append(list, size, "%s", list[0] ? "," : "");
		if (members->netdevs[i][0])
			text_append(list, size, "%s", members->netdevs[i]);
		else
			text_append(list, size, "p%u", i);
	}
}

bool links_has_no_uplink(const struct snapshot *snapshot, const struct port *port)
{
	const struct adapter *card = snapshot_uplinks_below(snapshot, snapshot_adapter_of(snapshot, port));

	return card && card->uplinks.count > 0 && !card->uplinks.up;
}

/* Judges the links of a bond, or the planes of a switchdev card. Returns whether the port has lost any. */
static bool judge_members(struct judging *judging, const struct port *port)
{
	const struct adapter *card =
		snapshot_uplinks_below(judging->snapshot, snapshot_adapter_of(judging->snapshot, port));
	const struct members *members = card && !port->bond.count ? &card->uplinks : &port->bond;
	unsigned expected = members->count ? expected_up(judging, card, members) : 0;
	char lost[MAX_MEMBERS * NETDEV_SIZE];

	/* A virtual function's own link ends at the card's switch, so it can stay up without a cable. */
	if (links_has_no_uplink(judging->snapshot, port)) {
		judging_port(judging, CODE_DOWN, port, "is ACTIVE but every uplink of %s is down, expected one up",
			     card->name);
		return true;
	}
	if (!(expected & ~members->up))
		return false;
	name_links(members, expected & ~members->up, lost, sizeof(lost));
	judging_port(judging, CODE_DEGRADED, port, "runs on %d of %d %s, expected %s too",
		     __builtin_popcount(members->up), __builtin_popcount(expected),
		     members->is_bond ? "bonded links" : "planes", lost);
	return true;
}

static const char *unread_part(const struct port *port)
{
	if (port->layer == LAYER_UNREAD)
		return "link layer";
	if (port->state == STATE_UNREAD)
		return "state";
	return port->state == STATE_ACTIVE && !port->rate.mbps && !port->lacks_ip ? "rate" : NULL;
}

static void judge_link(struct judging *judging, const struct port *port, struct infiniband all)
{
	const char *unread = unread_part(port);
	bool infiniband = port->layer == LAYER_INFINIBAND;

	if (unread) {
		/* Where the adapter hangs, that finding says it all. */
		if (!snapshot_adapter_of(judging->snapshot, port)->reading[0])
			judging_port(judging, CODE_UNREADABLE, port, "has no %s that could be read", unread);
	} else if (snapshot_awaits_sm(port)) {
		judge_init(judging, port, all);
	} else if (port->state != STATE_ACTIVE) {
		if (port->state == STATE_DOWN)
			judge_down(judging, port, all);
	} else if (port->lacks_ip) {
		if (!judge_phantom(judging, port))
			addresses_judge_roce(judging, port);
	} else if (infiniband ? !judge_narrow(judging, port) : !judge_members(judging, port)) {
		judge_slow(judging, port);
	}
}

/* What only MADs and the loopback can tell. */
static void judge_query(struct judging *judging, const struct port *port)
{
	const struct port_query *query = judging_query(judging, port);

	judging_rule(judging, CODE_NO_SM, port, link_judge_sm(query->sm, query->sm_lid));
	if (query->loopback == TEST_FAILED)
		judging_port(judging, CODE_VERBS, port, "is ACTIVE but %s, expected a loopback message to arrive",
			     query->loopback_trouble);
}

void links_judge(struct judging *judging)
{
	struct infiniband all = add_up(judging);

	for_each_port(port, judging->snapshot) {
		if (port->role != ROLE_JUDGED)
			continue;
		judge_link(judging, port, all);
		addresses_judge_kept(judging, port);
		if (port->state > STATE_DOWN)
			judge_query(judging, port);
	}
}
