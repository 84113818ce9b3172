/* The repair ticket: where a technician finds the card and the cable that a finding is about. */
#include "cli/explain/explain.h"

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
	for_each_in(card, history->adapters, history->adapter_count)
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

static void print_ticket(const char *host, const char *subject, struct place place, char visited[NOTE_SIZE],
			 FILE *out)
{
	if (text_list_has(visited, subject, strlen(subject)))
		return;
	wording_add_once(visited, NOTE_SIZE, subject);
	fputc('\n', out);
	paint_bold(out, "Repair ticket");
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

void repair_print_own(const struct check *check, const struct finding *finding, char visited[NOTE_SIZE], FILE *out)
{
	struct place place = finding->adapter ? place_of_present(check, finding)
					      : place_of_absent(&check->history, finding->subject);

	if (place.pci && needs_a_visit(finding->subject, finding->code, finding->severity))
		print_ticket(check->host, finding->subject, place, visited, out);
}

void repair_print_published(const char *host, const struct node_finding *finding, char visited[NOTE_SIZE],
			    FILE *out)
{
	struct place place = { .pci = finding->pci, .firmware = finding->firmware, .remote = &finding->remote };

	if (needs_a_visit(finding->subject, finding->code, finding->severity))
		print_ticket(host, finding->subject, place, visited, out);
}
