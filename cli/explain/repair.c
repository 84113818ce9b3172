#include "cli/explain/repair.h"

#include <string.h>

/* What is known of the place. An empty text is left out. */
struct place {
	const char *slot, *serial, *part_number, *pci, *board, *guid, *firmware, *netdev;
	const struct remote_port *remote;
};

/* The others are mended at a keyboard, or elsewhere in the fabric. */
static bool needs_a_visit(const char *subject, enum code code, enum severity severity)
{
	return subject[0] && severity > SEVERITY_INFO && code != CODE_VERBS && code != CODE_NO_SM;
}

static bool is_worth_a_visit(const struct finding *finding)
{
	return needs_a_visit(finding->subject, finding->code, finding->severity);
}

static struct place place_of_present(const struct check *check, const struct finding *finding)
{
	const struct adapter *card = finding->adapter;
	const struct port *port = finding->port;
	const struct port *cabled =
		port || card->port_count != 1 ? port : &check->snapshot->ports[card->first_port];

	return (struct place){
		.slot = card->slot,
		.serial = card->serial,
		.part_number = card->part_number,
		.pci = card->parent[0] ? card->parent : card->pci,
		.board = card->board,
		.guid = port && port->guid[0] ? port->guid : card->guid,
		.firmware = card->firmware,
		.netdev = port ? port->netdev : NULL,
		.remote = cabled ? &check->verdict->queries[cabled - check->snapshot->ports].remote : NULL,
	};
}

/* A card that is gone is known by what the history has of it, and one without a driver by its address. */
static struct place place_of_absent(const struct history *history, const char *subject)
{
	for (const struct adapter_memory *card = history->adapters;
	     card < history->adapters + history->adapter_count; card++)
		if (strcmp(card->key, subject) == 0 || snapshot_name_covers(card->name, subject))
			return (struct place){
				.pci = card->key,
				.board = card->board,
				.guid = card->guid,
				.firmware = card->firmware,
				.remote = card->port_count ? &card->ports->remote : NULL,
			};
	return (struct place){ .pci = strchr(subject, ':') != strrchr(subject, ':') ? subject : NULL };
}

static void print_fact(FILE *out, const char *label, const char *text)
{
	if (text && text[0])
		fprintf(out, "  %-15s%s\n", label, text);
}

static void print_ticket(const char *host, const char *subject, struct place place, const struct painter *painter)
{
	FILE *out = painter->out;

	fputc('\n', out);
	paint_bold(painter, "Repair ticket");
	fprintf(out, " for %s on %s\n", subject, host);
	print_fact(out, "Slot", place.slot);
	print_fact(out, "Serial number", place.serial);
	print_fact(out, "Part number", place.part_number);
	print_fact(out, "Board", place.board);
	print_fact(out, "PCI address", place.pci);
	print_fact(out, "GUID", place.guid);
	print_fact(out, "Firmware", place.firmware);
	print_fact(out, "Interface", place.netdev);
	if (place.remote && place.remote->port)
		fprintf(out, "  %-15s%s port %u\n", "Switch", place.remote->name, place.remote->port);
}

void repair_print_tickets(const struct check *check, const struct painter *painter)
{
	for_each_finding(finding, check->verdict) {
		const struct finding *first = check->verdict->findings;

		while (first < finding &&
		       !(is_worth_a_visit(first) && strcmp(first->subject, finding->subject) == 0))
			first++;
		if (first != finding || !is_worth_a_visit(finding))
			continue;
		struct place place = finding->adapter ? place_of_present(check, finding)
						      : place_of_absent(&check->history, finding->subject);

		if (place.pci)
			print_ticket(check->host, finding->subject, place, painter);
	}
}

bool repair_print_published(const char *host, const struct node_finding *finding, const struct painter *painter)
{
	struct place place = { .pci = finding->pci, .firmware = finding->firmware, .remote = &finding->remote };

	if (!needs_a_visit(finding->subject, finding->code, finding->severity))
		return false;
	print_ticket(host, finding->subject, place, painter);
	return true;
}
