/*
 * The rules on a port that runs on several links, a bond's members or a switchdev card's planes: degraded and down.
 */
#include "rules/judging.h"

/* A bond is meant to have all its members. A plane that was never up looks just like a port that has no cable. */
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

static const struct adapter *card_below(const struct snapshot *snapshot, const struct port *port)
{
	return snapshot_uplinks_below(snapshot, snapshot_adapter_of(snapshot, port));
}

bool members_are_all_down(const struct snapshot *snapshot, const struct port *port)
{
	const struct adapter *card = card_below(snapshot, port);

	return card && card->uplinks.count > 0 && !card->uplinks.up;
}

bool members_judge(struct judging *judging, const struct port *port)
{
	const struct adapter *card = card_below(judging->snapshot, port);
	const struct members *members = card && !port->bond.count ? &card->uplinks : &port->bond;
	unsigned expected = members->count ? expected_up(judging, card, members) : 0;
	char lost[MAX_MEMBERS * NETDEV_SIZE];

	/* A virtual function's own link ends at the card's switch, so it can stay up without a cable. */
	if (members_are_all_down(judging->snapshot, port)) {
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
