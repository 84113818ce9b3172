#include "output/report.h"

#include <string.h>

#include "cli/common/steering_lines.h"
#include "util/macros.h"

enum column {
	COLUMN_PORT,
	COLUMN_LAYER,
	COLUMN_STATE,
	COLUMN_RATE,
	COLUMN_FIRMWARE,
	COLUMN_COUNT
};

/* All but the finding, which comes last and takes what room it needs. */
struct row {
	char cells[COLUMN_COUNT][NAME_SIZE];
};

struct table {
	const struct report *report;
	const struct painter *painter;
	int widths[COLUMN_COUNT];
};

static const struct row heading = { { "PORT", "LINK LAYER", "STATE", "RATE", "FIRMWARE" } };

static struct row row_named(const char *name)
{
	struct row row = { { "", "-", "-", "-", "-" } };

	text_copy(row.cells[COLUMN_PORT], NAME_SIZE, verdict_subject(name));
	return row;
}

static struct row row_of(const struct snapshot *snapshot, const struct port *port)
{
	const char *firmware = snapshot_adapter_of(snapshot, port)->firmware;
	struct row row = row_named(port->name);

	if (port->role == ROLE_JUDGED || port->role == ROLE_EXCLUDED || port->state != STATE_UNREAD) {
		text_copy(row.cells[COLUMN_LAYER], NAME_SIZE, link_layer_name(port->layer));
		text_copy(row.cells[COLUMN_STATE], NAME_SIZE, link_state_name(port->state));
	}
	if (port->state == STATE_DOWN && port->phys_state)
		text_append(row.cells[COLUMN_STATE], NAME_SIZE, "/%s", link_phys_state_name(port->phys_state));
	if (port->rate.mbps)
		text_copy(row.cells[COLUMN_RATE], NAME_SIZE, snapshot_rate_text(port).text);
	if (firmware[0])
		text_copy(row.cells[COLUMN_FIRMWARE], NAME_SIZE, firmware);
	return row;
}

static void widen(struct table *table, struct row row)
{
	for (int column = 0; column < COLUMN_COUNT; column++)
		table->widths[column] = MAX(table->widths[column], (int)strlen(row.cells[column]));
}

static void print_cells(const struct table *table, const struct row *row, const char *last)
{
	char line[sizeof(*row) + NAME_SIZE] = "";

	for (int column = 0; column < COLUMN_COUNT; column++)
		text_append(line, sizeof(line), "%-*s  ", table->widths[column], row->cells[column]);
	text_append(line, sizeof(line), "%s", last);
	if (row == &heading)
		paint_bold(table->painter, line);
	else
		fputs(line, table->painter->out);
}

static void print_finding(const struct table *table, const struct row *row, const struct finding *finding)
{
	struct phrase label;

	print_cells(table, row, "");
	text_format(label.text, sizeof(label.text), "%s: %s", code_severity_name(finding->severity),
		    code_table[finding->code].name);
	paint_severity(table->painter, finding->severity, label.text);
	fputc('\n', table->painter->out);
}

static void print_port(const struct table *table, const struct port *port)
{
	static const char *const roles[] = { "unused",	"excluded",	    "NVLink management",
					     "ignored", "virtual function", "iWARP",
					     "no rail" };
	struct row row = row_of(table->report->snapshot, port);
	bool any = false;

	for_each_finding(finding, table->report->verdict) {
		if (port->role != ROLE_JUDGED || !verdict_touches(finding, table->report->snapshot, port))
			continue;
		print_finding(table, any ? &(struct row){ 0 } : &row, finding);
		any = true;
	}
	if (any)
		return;
	print_cells(table, &row, snapshot_is_live(port) ? "" : port->role || port->state ? roles[port->role] : "-");
	if (snapshot_is_live(port))
		paint_verdict(table->painter, SEVERITY_INFO);
	fputc('\n', table->painter->out);
}

static bool has_no_row(const struct snapshot *snapshot, const struct finding *finding)
{
	return !finding->adapter || !snapshot_has_judged_port(snapshot, finding->adapter);
}

static struct row row_of_adapter(const struct adapter *adapter)
{
	struct row row = row_named(adapter->name);

	text_copy(row.cells[COLUMN_LAYER], NAME_SIZE, link_layer_name(LAYER_ETHERNET));
	if (adapter->firmware[0])
		text_copy(row.cells[COLUMN_FIRMWARE], NAME_SIZE, adapter->firmware);
	return row;
}

static void print_adapter(const struct table *table, const struct adapter *adapter)
{
	struct row row = row_of_adapter(adapter);

	if (adapter->role == ROLE_NO_PORTS) {
		print_cells(table, &row, "switchdev, or RoCE disabled");
		fputc('\n', table->painter->out);
	}
	for_each_port_of(port, table->report->snapshot, adapter)
		print_port(table, port);
}

static void print_rows(struct table *table)
{
	const struct report *report = table->report;

	widen(table, heading);
	for_each_adapter(adapter, report->snapshot)
		if (adapter->role == ROLE_NO_PORTS)
			widen(table, row_of_adapter(adapter));
	for_each_port(port, report->snapshot)
		widen(table, row_of(report->snapshot, port));
	for_each_finding(finding, report->verdict)
		widen(table, row_named(finding->subject));

	print_cells(table, &heading, "FINDING");
	fputc('\n', table->painter->out);
	for_each_adapter(adapter, report->snapshot)
		print_adapter(table, adapter);
	for_each_finding(finding, report->verdict) {
		struct row row = row_named(finding->subject);

		if (has_no_row(report->snapshot, finding))
			print_finding(table, &row, finding);
	}
	fputc('\n', table->painter->out);
}

static void print_query(const struct port *port, const struct port_query *query, FILE *out)
{
	char line[2 * MESSAGE_SIZE] = "";

	if (query->remote.port)
		text_append(line, sizeof(line), "; %s switch %s port %u", query->answered ? "on" : "last seen on",
			    query->remote.name, query->remote.port);
	if (query->error)
		text_append(line, sizeof(line), "; the fabric could not be asked (%s)", strerror(query->error));
	if (query->sm == TEST_PASSED)
		text_append(line, sizeof(line), "; the subnet manager answers");
	if (query->loopback == TEST_PASSED)
		text_append(line, sizeof(line), "; a loopback message arrived");
	if (line[0])
		fprintf(out, "  %s:%s.\n", port->name, line + 1);
}

void node_table_print(const struct report *report, const struct painter *painter)
{
	struct table table = { .report = report, .painter = painter };
	bool has_rows = report->snapshot->adapter_count > 0 || report->verdict->finding_count > 0;

	if (has_rows)
		print_rows(&table);
	fprintf(painter->out, "%s: ", report->record->node);
	paint_verdict(painter, report->verdict->severity);
	fputs(has_rows ? "\n" : " (no RDMA adapter)\n", painter->out);
	for_each_finding(finding, report->verdict)
		fprintf(painter->out, "  %s: %s %s\n", code_table[finding->code].name,
			verdict_subject(finding->subject), finding->message);
	for (unsigned i = 0; i < report->snapshot->port_count; i++)
		print_query(&report->snapshot->ports[i], &report->verdict->queries[i], painter->out);
	steering_lines_print(report, painter->out);
}
