/* The rule on IP addresses and IPoIB interfaces. A site that never gives addresses gets no finding. */
#include <string.h>

#include "rules/judging.h"

/* Another port of the same kind of card, for the same use, that has an address. */
static const struct port *addressed_like(const struct snapshot *snapshot, const struct port *port)
{
	const struct adapter *own = snapshot_adapter_of(snapshot, port);

	for_each_port(other, snapshot) {
		const struct adapter *card = snapshot_adapter_of(snapshot, other);

		if (snapshot_is_live(other) && other->gids.addressed && other->is_excluded == port->is_excluded &&
		    card->model == own->model && strcmp(card->board, own->board) == 0)
			return other;
	}
	return NULL;
}

static bool misses_address(const struct snapshot *snapshot, const struct port *port)
{
	return port->lacks_ip && !port->is_enslaved && !snapshot_is_standby(snapshot, port);
}

/* A container sees neither the GIDs nor the network device of a port whose interface is outside it. */
static bool is_in_another_namespace(const struct port *port)
{
	return port->gids.known && !port->gids.filled && !port->netdev[0];
}

void addresses_judge_roce(struct judging *judging, const struct port *port)
{
	const struct port_memory *memory = history_of_port(judging->history, judging->snapshot, port);
	const struct port *like = addressed_like(judging->snapshot, port);
	struct phrase where = text_phrase("%s%s", port->netdev[0] ? " on " : "", port->netdev);

	if (!misses_address(judging->snapshot, port) || (memory && memory->retired))
		return;
	if (memory && memory->was_active)
		judging_port(judging, CODE_ADDRESS, port, "has lost its IP address%s, expected one as before",
			     where.text);
	else if (like && !is_in_another_namespace(port) && (port->bond.is_bond || !port->master[0]))
		judging_port(judging, CODE_ADDRESS, port, "has no IP address%s, expected one like %s", where.text,
			     like->name);
}

/* Lists the port's IPoIB interfaces that have been up and are down now. Deleted ones are not listed. */
static void list_fallen(const struct port_memory *memory, const struct port *port, char fallen[IPOIB_SIZE])
{
	const char *name = port->ipoib.down;

	fallen[0] = '\0';
	for (size_t length; *(name += strspn(name, ",")); name += length) {
		length = strcspn(name, ",");
		if (text_list_has(memory->ipoib, name, length))
			text_append(fallen, IPOIB_SIZE, "%s%.*s", fallen[0] ? "," : "", (int)length, name);
	}
}

static bool has_no_interface(const struct port *port)
{
	return !port->ipoib.up[0] && !port->ipoib.down[0];
}

void addresses_remember(struct port_memory *memory, const struct snapshot *snapshot, const struct port *port)
{
	char fallen[IPOIB_SIZE];

	if (port->layer == LAYER_ETHERNET) {
		memory->had_lease |= port->gids.addressed && !port->is_self_assigned;
		memory->lost_address =
			misses_address(snapshot, port) || (port->is_self_assigned && memory->had_lease);
	}
	if (!port->ipoib.is_read)
		return;
	list_fallen(memory, port, fallen);
	memory->lost_address = fallen[0] || (memory->ipoib[0] && has_no_interface(port));
	if (!has_no_interface(port))
		text_format(memory->ipoib, sizeof(memory->ipoib), "%s%s%s", fallen,
			    fallen[0] && port->ipoib.up[0] ? "," : "", port->ipoib.up);
}

void addresses_judge_kept(struct judging *judging, const struct port *port)
{
	const struct port_memory *memory = history_of_port(judging->history, judging->snapshot, port);
	char fallen[IPOIB_SIZE];

	if (port->is_self_assigned && memory && memory->had_lease)
		judging_port(judging, CODE_ADDRESS, port,
			     "has only a self-assigned IP address (169.254.x.x), expected one as before");
	if (!port->ipoib.is_read || !memory || !memory->lost_address)
		return;
	list_fallen(memory, port, fallen);
	if (fallen[0])
		judging_port(judging, CODE_ADDRESS, port, "has its IPoIB interface %s down, expected up as before",
			     fallen);
	else
		judging_port(judging, CODE_ADDRESS, port,
			     "has no IPoIB interface, expected %s as before; load ib_ipoib", memory->ipoib);
}
