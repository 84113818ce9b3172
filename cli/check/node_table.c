#include "cli/check/output.h"

#include "steer/list_syntax.h"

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
	const struct check_result *checked;
	FILE *out;
	int widths[COLUMN_COUNT];
};

static const struct row heading = { { "PORT", "LINK LAYER", "STATE", "RATE", "FIRMWARE" } };

static struct row row_named(const char *name, const char *firmware)
{
	struct row row = { { "", "-", "-", "-", "-" } };

	text_copy(row.cells[COLUMN_PORT], NAME_SIZE, verdict_subject(name));
	if (firmware[0])
		text_copy(row.cells[COLUMN_FIRMWARE], NAME_SIZE, firmware);
	return row;
}

static struct row row_of_adapter(const struct adapter *adapter)
{
	struct row row = row_named(adapter->name, adapter->firmware);

	text_copy(row.cells[COLUMN_LAYER], NAME_SIZE, link_layer_names[LAYER_ETHERNET]);
	return row;
}

static struct row row_of(const struct snapshot *snapshot, const struct port *port)
{
	struct row row = row_named(port->name, snapshot_adapter_of(snapshot, port)->firmware);

	if (port->role == ROLE_JUDGED || port->role == ROLE_EXCLUDED || port->state != STATE_UNREAD) {
		text_copy(row.cells[COLUMN_LAYER], NAME_SIZE, link_layer_names[port->layer]);
		text_copy(row.cells[COLUMN_STATE], NAME_SIZE, link_state_names[port->state]);
	}
	if (port->state == STATE_DOWN && port->phys_state)
		text_append(row.cells[COLUMN_STATE], NAME_SIZE, "/%s", link_phys_state_name(port->phys_state));
	if (port->rate.mbps)
		text_copy(row.cells[COLUMN_RATE], NAME_SIZE, snapshot_rate_text(port).text);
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
		paint_bold(table->out, line);
	else
		fputs(line, table->out);
}

static void print_finding(const struct table *table, const struct row *row, const struct finding *finding)
{
	print_cells(table, row, "");
	paint_finding(table->out, finding->severity, finding->code);
	fputc('\n', table->out);
}

static void print_port(const struct table *table, const struct port *port)
{
	static const char *const roles[] = {
		"unused",	    "excluded", "NVLink management", "ignored",
		"virtual function", "iWARP",	"no rail",	     "not in this container"
	};
	struct row row = row_of(table->checked->snapshot, port);
	bool any = false;

	for_each_finding(finding, table->checked->verdict) {
		if (port->role != ROLE_JUDGED || !verdict_touches(finding, table->checked->snapshot, port))
			continue;
		print_finding(table, any ? &(struct row){ 0 } : &row, finding);
		any = true;
	}
	if (any)
		return;
	print_cells(table, &row, snapshot_is_live(port) ? "" : port->role || port->state ? roles[port->role] : "-");
	if (snapshot_is_live(port))
		paint_verdict(table->out, SEVERITY_INFO);
	fputc('\n', table->out);
}

static void print_adapter(const struct table *table, const struct adapter *adapter)
{
	struct row row = row_of_adapter(adapter);

	if (adapter->role == ROLE_NO_PORTS) {
		print_cells(table, &row, "switchdev, or RoCE disabled");
		fputc('\n', table->out);
	}
	for_each_port_of(port, table->checked->snapshot, adapter)
		print_port(table, port);
}

static void print_rows(struct table *table)
{
	const struct check_result *checked = table->checked;

	widen(table, heading);
	for_each_adapter(adapter, checked->snapshot)
		if (adapter->role == ROLE_NO_PORTS)
			widen(table, row_of_adapter(adapter));
	for_each_port(port, checked->snapshot)
		widen(table, row_of(checked->snapshot, port));
	for_each_finding(finding, checked->verdict)
		widen(table, row_named(finding->subject, ""));

	print_cells(table, &heading, "FINDING");
	fputc('\n', table->out);
	for_each_adapter(adapter, checked->snapshot)
		print_adapter(table, adapter);
	for_each_finding(finding, checked->verdict) {
		struct row row = row_named(finding->subject, "");

		if (!finding->adapter || !snapshot_has_judged_port(checked->snapshot, finding->adapter))
			print_finding(table, &row, finding);
	}
	fputc('\n', table->out);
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

static const struct {
	enum variable variable;
	const char *library;
} lists[] = {
	{ VAR_OPENIB_EXCLUDE, "openib" }, { VAR_UCX_DEVICES, "UCX" }, { VAR_NCCL_HCA, "NCCL" },
	{ VAR_NVSHMEM_HCA, "NVSHMEM" },	  { VAR_PSM3_NIC, "PSM3" },
};

#define ALL_LISTS ((1U << ARRAY_SIZE(lists)) - 1)

/* A bit for each list that keeps its library off the port. None can use a port that libibverbs does not list. */
static unsigned lists_against(const struct check_result *checked, const struct port *port)
{
	unsigned against = 0;

	if (snapshot_adapter_of(checked->snapshot, port)->verbs != VERBS_USABLE)
		return ALL_LISTS;
	for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
		if (!list_syntax_admits(lists[i].variable, checked->record->variables.values[lists[i].variable],
					port->name))
			against |= 1U << i;
	return against;
}

/* "UCX is", or "openib, UCX and NCCL are". */
static struct phrase name_libraries(unsigned set)
{
	struct phrase names = { "" };
	unsigned left = set;

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
		if (!(left & 1U << i))
			continue;
		left &= ~(1U << i);
		text_append(names.text, sizeof(names.text), "%s%s",
			    !names.text[0] ? ""
			    : left	   ? ", "
					   : " and ",
			    lists[i].library);
	}
	text_append(names.text, sizeof(names.text), set & (set - 1) ? " are" : " is");
	return names;
}

/* One sentence for all the avoided ports that just these lists cover. */
static void print_ports(const struct check_result *checked, unsigned against, FILE *out)
{
	struct phrase names = name_libraries(against);
	const char *subject = against == ALL_LISTS ? "Jobs are" : against ? names.text : "No library is";
	bool any = false;

	for (unsigned i = 0; i < checked->snapshot->port_count; i++) {
		const struct port *port = &checked->snapshot->ports[i];

		if (!checked->steering->avoid[i] || lists_against(checked, port) != against)
			continue;
		if (any)
			fprintf(out, ", %s", port->name);
		else
			fprintf(out, "  %s steered around %s", subject, port->name);
		any = true;
	}
	if (any && against && against != ALL_LISTS)
		fprintf(out, "; %s not", name_libraries(ALL_LISTS & ~against).text);
	if (any)
		fputs(".\n", out);
}

static bool sets_transport(const struct record *record)
{
	for (enum variable variable = 0; variable < VAR_COUNT; variable++)
		if (variable_table[variable].purpose == PURPOSE_TRANSPORT && record->variables.values[variable])
			return true;
	return false;
}

static void print_steering(const struct check_result *checked, FILE *out)
{
	for (unsigned left_in = 0; left_in <= ALL_LISTS; left_in++)
		print_ports(checked, ALL_LISTS & ~left_in, out);
	if (sets_transport(checked->record))
		fprintf(out, "  Jobs are steered to the %s transport.\n",
			config_transport_names[checked->steering->transport]);
}

void node_table_print(const struct check_result *checked, FILE *out)
{
	struct table table = { .checked = checked, .out = out };
	bool has_rows = checked->snapshot->adapter_count > 0 || checked->verdict->finding_count > 0;

	if (has_rows)
		print_rows(&table);
	fprintf(out, "%s: ", checked->record->node);
	paint_verdict(out, checked->verdict->severity);
	fputs(has_rows ? "\n" : " (no RDMA adapter)\n", out);
	for_each_finding(finding, checked->verdict)
		fprintf(out, "  %s: %s %s\n", code_table[finding->code].name, verdict_subject(finding->subject),
			finding->message);
	for (unsigned i = 0; i < checked->snapshot->port_count; i++)
		print_query(&checked->snapshot->ports[i], &checked->verdict->queries[i], out);
	print_steering(checked, out);
}
