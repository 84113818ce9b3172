#include "admin/downtime.h"

#include <inttypes.h>
#include <string.h>

#include "admin/wording.h"
#include "report/json_out.h"
#include "util/macros.h"

#define MOST_ROWS 10

/* The columns of words. The two of numbers come before them. */
#define COLUMN_COUNT 4

struct row {
	char cells[COLUMN_COUNT][MESSAGE_SIZE];
};

static const struct {
	const char *title, *noun, *member;
	struct row heading;
} tables[DOWNTIME_KEY_COUNT] = {
	[BY_LINK] = { "By link", "link", "links", { { "LINK", "SWITCH", "FAULTS", "LATEST" } } },
	[BY_SWITCH] = { "By switch", "switch", "switches", { { "SWITCH", "FAULTS", "", "NODES" } } },
	[BY_CODE] = { "By fault", "fault", "codes", { { "FAULT", "", "", "NODES" } } },
};

static double hours(int64_t seconds)
{
	return (double)(seconds * SECOND) / HOUR;
}

static bool repeats(const struct downtime_tally *tally)
{
	return tally->drains > 1;
}

/* A list of nodes is printed apart, as it has no bound. */
static struct row row_of(const struct downtime_tally *tally, enum downtime_key key)
{
	const struct fault *fault = &tally->latest->fault;
	struct row row = { 0 };

	if (key != BY_LINK) {
		text_copy(row.cells[0], MESSAGE_SIZE, key == BY_SWITCH ? fault->switch_name : fault->code);
		text_copy(row.cells[1], MESSAGE_SIZE, key == BY_SWITCH ? tally->codes : "");
		return row;
	}
	text_format(row.cells[0], MESSAGE_SIZE, "%s %s", tally->latest->node, fault->subject);
	text_copy(row.cells[1], MESSAGE_SIZE, "-");
	if (fault->switch_name[0])
		text_format(row.cells[1], MESSAGE_SIZE, "%s port %" PRId64, fault->switch_name, fault->switch_port);
	text_copy(row.cells[2], MESSAGE_SIZE, tally->codes);
	text_format(row.cells[3], MESSAGE_SIZE, "%s%s", wording_date(tally->latest->start).text,
		    tally->open_drains ? ", still drained" : "");
	return row;
}

static void widen(int widths[COLUMN_COUNT], struct row row)
{
	for (int column = 0; column < COLUMN_COUNT; column++)
		widths[column] = MAX(widths[column], (int)strlen(row.cells[column]));
}

static void print_cells(const int widths[COLUMN_COUNT], struct row row, FILE *out)
{
	for (int column = 0; column < COLUMN_COUNT - 1; column++)
		if (widths[column])
			fprintf(out, "  %-*s", widths[column], row.cells[column]);
	fprintf(out, "  %s", row.cells[COLUMN_COUNT - 1]);
}

static void print_table(const struct downtime *downtime, enum downtime_key key, const struct painter *painter)
{
	const struct downtime_table *table = &downtime->tables[key];
	size_t shown = key == BY_CODE ? table->count : MIN(table->count, MOST_ROWS);
	int widths[COLUMN_COUNT] = { 0 };
	FILE *out = painter->out;

	widen(widths, tables[key].heading);
	for (size_t i = 0; i < shown; i++)
		widen(widths, row_of(&table->rows[i], key));
	fputc('\n', out);
	paint_bold(painter, tables[key].title);
	fputs("\n  DRAINS  NODE-HOURS", out);
	print_cells(widths, tables[key].heading, out);
	for (const struct downtime_tally *tally = table->rows; tally < table->rows + shown; tally++) {
		struct phrase drains;

		text_format(drains.text, sizeof(drains.text), "  %6zu", tally->drains);
		fputc('\n', out);
		if (key != BY_CODE && repeats(tally))
			paint_severity(painter, SEVERITY_FAIL, drains.text);
		else
			fputs(drains.text, out);
		fprintf(out, "  %10.1f", hours(tally->seconds));
		print_cells(widths, row_of(tally, key), out);
		if (key != BY_LINK)
			hosts_print_list(tally->nodes.list, false, out);
	}
	if (shown < table->count)
		fprintf(out, "\n  These are the worst of %s. --json has all.",
			wording_count(table->count, tables[key].noun).text);
	fputc('\n', out);
}

static void print_repeats(const struct downtime *downtime, const struct painter *painter)
{
	size_t counts[DOWNTIME_KEY_COUNT] = { 0 };

	for (enum downtime_key key = BY_LINK; key <= BY_SWITCH; key++)
		for (size_t i = 0; i < downtime->tables[key].count; i++)
			counts[key] += repeats(&downtime->tables[key].rows[i]);
	if (counts[BY_LINK] + counts[BY_SWITCH] > 0)
		fprintf(painter->out, "Repeat offenders, with more than one drain: %s and %s.\n",
			wording_count(counts[BY_LINK], "link").text,
			wording_count(counts[BY_SWITCH], "switch").text);
}

void downtime_print(const struct downtime *downtime, const struct painter *painter)
{
	const struct downtime_tally *all = downtime->tables[BY_NOTHING].rows;
	char total[MESSAGE_SIZE];

	fprintf(painter->out, "%s: ", wording_period(downtime->from, downtime->to).text);
	if (all->drains == 0) {
		paint_severity(painter, SEVERITY_OFF, "no drain by ib-check");
		fputs(".\n", painter->out);
		return;
	}
	text_format(total, sizeof(total), "%s of %s cost %.1f node-hours", wording_count(all->drains, "drain").text,
		    wording_count(all->nodes.count, "node").text, hours(all->seconds));
	paint_bold(painter, total);
	if (all->taken_over_seconds)
		fprintf(painter->out, ", %.1f of them after an admin took over", hours(all->taken_over_seconds));
	fputs(".\n", painter->out);
	print_repeats(downtime, painter);
	for (enum downtime_key key = BY_LINK; key < DOWNTIME_KEY_COUNT; key++)
		if (downtime->tables[key].count > 0)
			print_table(downtime, key, painter);
}

static void add_tally(struct json_object *item, const struct downtime_tally *tally)
{
	json_out_count(item, "drains", (int64_t)tally->drains);
	json_out_count(item, "still_drained", (int64_t)tally->open_drains);
	json_out_decimal(item, "node_hours", hours(tally->seconds));
	json_out_decimal(item, "taken_over_hours", hours(tally->taken_over_seconds));
}

static void add_row(struct json_object *item, const struct downtime_tally *tally, enum downtime_key key)
{
	const struct fault *fault = &tally->latest->fault;

	json_out_text(item, key == BY_LINK ? "node" : "nodes", tally->nodes.list);
	if (key == BY_LINK) {
		json_out_text(item, "port", fault->subject);
		json_out_number(item, "switch_port", fault->switch_port);
	}
	if (key == BY_CODE) {
		json_out_text(item, "code", fault->code);
	} else {
		json_out_text(item, "switch", fault->switch_name);
		json_out_words(item, "codes", tally->codes);
		json_out_flag(item, "repeat", repeats(tally));
	}
	json_out_number(item, "latest", tally->latest->start);
	add_tally(item, tally);
}

void downtime_print_json(const struct downtime *downtime, FILE *out)
{
	struct json_object *root = json_out_start();

	json_out_count(root, "from", downtime->from);
	json_out_count(root, "to", downtime->to);
	add_tally(root, downtime->tables[BY_NOTHING].rows);
	for (enum downtime_key key = BY_LINK; key < DOWNTIME_KEY_COUNT; key++) {
		struct json_object *rows = json_out_array(root, tables[key].member);

		for (size_t i = 0; i < downtime->tables[key].count; i++)
			add_row(json_out_item(rows), &downtime->tables[key].rows[i], key);
	}
	json_out_finish(root, out);
}
