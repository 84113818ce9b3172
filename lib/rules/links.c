/* The rules on one port's link: narrow, down, init, slow, phantom, and unreadable. */
#include <string.h>

#include "rules/ib_link.h"
#include "rules/judging.h"
#include "util/macros.h"

/* What the node's judged InfiniBand ports add up to. A port that could not be read may be any of these. */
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
	bool says_down = port->state == STATE_DOWN, is_spare = says_down && all.beside_roce && !all.any_was_up;
	char message[MESSAGE_SIZE];
	enum severity severity =
		ib_link_judge_init(says_down ? STATE_INIT : port->state, all.any_active || is_spare, message);

	judging_rule(judging, CODE_INIT, port, severity,
		     says_down ? "is DOWN with its link up, expected a subnet manager to make it ACTIVE" : message);
}

static bool judge_narrow(struct judging *judging, const struct port *port)
{
	enum family family = snapshot_adapter_of(judging->snapshot, port)->family;
	unsigned lanes = judging_query(judging, port)->enabled_lanes;
	char message[MESSAGE_SIZE];

	return judging_rule(judging, CODE_NARROW, port, ib_link_judge_width(port->rate, lanes, family, message),
			    message);
}

/* A bond is faster than a single link of the same card, and a storage port is no rail. */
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
	char message[MESSAGE_SIZE];

	if (sibling != port)
		judging_port(judging, CODE_SLOW, port, "is %s, expected %s like %s", rate.text,
			     link_gbps(sibling->rate.mbps).text, sibling->name);
	else if (memory && memory->best_mbps > port->rate.mbps)
		judging_port(judging, CODE_SLOW, port, "is %s, expected %s as in the past week", rate.text,
			     link_gbps(memory->best_mbps).text);
	else if (port->layer == LAYER_INFINIBAND)
		judging_rule(judging, CODE_SLOW, port, ib_link_judge_speed(port->rate, model, message), message);
}

static bool judge_phantom(struct judging *judging, const struct port *port)
{
	const struct snapshot *snapshot = judging->snapshot;

	for_each_port(other, snapshot) {
		if (snapshot_is_live(other) && other->layer == LAYER_INFINIBAND &&
		    snapshot_same_card(snapshot_adapter_of(snapshot, port), snapshot_adapter_of(snapshot, other))) {
			/*
			 * It is the InfiniBand card's fault, so Warn=phantom is not capped as for an
			 * Ethernet port.
			 */
			judging_port(judging, CODE_PHANTOM, port,
				     "is ACTIVE Ethernet with no IP address, expected InfiniBand like %s",
				     other->name)
				->layer = LAYER_INFINIBAND;
			return true;
		}
	}
	return false;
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
	} else if (infiniband ? !judge_narrow(judging, port) : !members_judge(judging, port)) {
		judge_slow(judging, port);
	}
	if (port->is_self_assigned)
		addresses_judge_lease(judging, port);
}

void links_judge(struct judging *judging)
{
	struct infiniband all = add_up(judging);

	for_each_port(port, judging->snapshot) {
		if (port->role == ROLE_JUDGED)
			judge_link(judging, port, all);
		if (port->ipoib.is_read)
			addresses_judge_ipoib(judging, port);
	}
}
