#include "cli/report/downtime.h"

#include "cli/view/wording.h"

#define MOST_ROWS 10

/* The columns of words. The three of numbers come before them. */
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

static const struct downtime_tally *total_of(const struct downtime *downtime)
{
	static const struct downtime_tally none;

	return downtime->tables[BY_NOTHING].rows ? downtime->tables[BY_NOTHING].rows : &none;
}

/* An outage counts once, however many nodes it drained. */
static bool repeats(const struct downtime_tally *tally)
{
	return tally->drains - tally->outage_drains + tally->outages > 1;
}

/* A list of nodes is printed apart, as it has no bound. */
static struct row row_of(const struct downtime_tally *tally, enum downtime_key key)
{
	const struct node_finding *finding = &tally->latest.finding;
	struct row row = { 0 };

	if (key != BY_LINK) {
		text_copy(row.cells[0], MESSAGE_SIZE,
			  key == BY_SWITCH ? finding->remote.name : past_reason_code(finding));
		text_copy(row.cells[1], MESSAGE_SIZE, key == BY_SWITCH ? tally->codes : "");
		if (key == BY_SWITCH && tally->outages)
			text_append(row.cells[1], MESSAGE_SIZE, " (%s)",
				    wording_count(tally->outages, "outage").text);
		return row;
	}
	text_format(row.cells[0], MESSAGE_SIZE, "%s %s", tally->latest.node, finding->subject);
	text_copy(row.cells[1], MESSAGE_SIZE, "-");
	if (finding->remote.name[0])
		text_format(row.cells[1], MESSAGE_SIZE, "%s port %u", finding->remote.name, finding->remote.port);
	text_copy(row.cells[2], MESSAGE_SIZE, tally->codes);
	text_format(row.cells[3], MESSAGE_SIZE, "%s%s", wording_date(tally->latest.start).text,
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

static void print_table(const struct downtime *downtime, enum downtime_key key, FILE *out)
{
	const struct downtime_table *table = &downtime->tables[key];
	size_t shown = key == BY_CODE ? table->count : MIN(table->count, MOST_ROWS);
	int widths[COLUMN_COUNT] = { 0 };

	widen(widths, tables[key].heading);
	for (size_t i = 0; i < shown; i++)
		widen(widths, row_of(&table->rows[i], key));
	fputc('\n', out);
	paint_bold(out, tables[key].title);
	fputs("\n  DRAINS  NODE-HOURS  TO REPAIR", out);
	print_cells(widths, tables[key].heading, out);
	for (const struct downtime_tally *tally = table->rows; tally < table->rows + shown; tally++) {
		struct phrase drains = text_phrase("  %6zu", tally->drains);

		fputc('\n', out);
		if (key != BY_CODE && repeats(tally))
			paint_severity(out, SEVERITY_FAIL, drains.text);
		else
			fputs(drains.text, out);
		fprintf(out, "  %10.1f  %9s", hours(tally->seconds),
			tally->repairs ? wording_age(tally->repair_seconds).text : "-");
		print_cells(widths, row_of(tally, key), out);
		if (key != BY_LINK)
			hosts_print_list(tally->nodes.list, false, out);
	}
	if (shown < table->count)
		fprintf(out, "\n  These are the worst of %s. --json has all.",
			wording_count(table->count, tables[key].noun).text);
	fputc('\n', out);
}

static void print_repeats(const struct downtime *downtime, FILE *out)
{
	size_t counts[DOWNTIME_KEY_COUNT] = { 0 };

	for (enum downtime_key key = BY_LINK; key <= BY_SWITCH; key++)
		for (size_t i = 0; i < downtime->tables[key].count; i++)
			counts[key] += repeats(&downtime->tables[key].rows[i]);
	if (counts[BY_LINK] + counts[BY_SWITCH] > 0)
		fprintf(out, "Repeat offenders, with more than one drain: %s and %s.\n",
			wording_count(counts[BY_LINK], "link").text,
			wording_count(counts[BY_SWITCH], "switch").text);
}

static void print_undrained(const struct downtime *downtime, FILE *out)
{
	const struct period *period = &downtime->view->period;
	size_t shown = MIN(downtime->undrained_count, MOST_ROWS);

	fputc('\n', out);
	paint_bold(out, "Links with events but no drain");
	if (period->from > downtime->period.from + MINUTE / SECOND)
		fprintf(out, ", since %s, as nodes keep a week's", wording_date(period->from).text);
	fputc('\n', out);
	for (size_t i = 0; i < shown; i++)
		link_tally_print(&downtime->undrained[i], out);
	if (shown < downtime->undrained_count)
		fprintf(out, "  These are the worst of %zu links. --json has all.\n", downtime->undrained_count);
}

static void print_drains(const struct downtime *downtime, FILE *out)
{
	const struct downtime_tally *all = total_of(downtime);
	char total[MESSAGE_SIZE];

	fprintf(out, "%s: ", wording_period(downtime->period.from, downtime->period.to).text);
	if (all->drains == 0) {
		paint_severity(out, SEVERITY_OFF, "no drain by ib-check");
		fputs(".\n", out);
		return;
	}
	text_format(total, sizeof(total), "%s of %s cost %.1f node-hours", wording_count(all->drains, "drain").text,
		    wording_count(all->nodes.count, "node").text, hours(all->seconds));
	paint_bold(out, total);
	if (all->taken_over_seconds)
		fprintf(out, ", %.1f of them after an admin took over", hours(all->taken_over_seconds));
	fputs(".\n", out);
	if (all->repairs)
		fprintf(out, "The median time to repair was %s, over the %s that ended.\n",
			wording_age(all->repair_seconds).text, wording_count(all->repairs, "drain").text);
	if (all->outages)
		fprintf(out, "%zu of the drains came from %s, and are held against no link.\n", all->outage_drains,
			wording_count(all->outages, "switch outage").text);
	print_repeats(downtime, out);
	for (enum downtime_key key = BY_LINK; key < DOWNTIME_KEY_COUNT; key++)
		if (downtime->tables[key].count > 0)
			print_table(downtime, key, out);
}

void downtime_print(const struct downtime *downtime, FILE *out)
{
	print_drains(downtime, out);
	if (downtime->undrained_count > 0)
		print_undrained(downtime, out);
}

static void add_tally(struct json_object *item, const struct downtime_tally *tally)
{
	json_out_count(item, "drains", (int64_t)tally->drains);
	json_out_count(item, "still_drained", (int64_t)tally->open_drains);
	json_out_decimal(item, "node_hours", hours(tally->seconds));
	json_out_decimal(item, "taken_over_hours", hours(tally->taken_over_seconds));
	json_out_count(item, "outages", (int64_t)tally->outages);
	json_out_count(item, "outage_drains", (int64_t)tally->outage_drains);
	json_out_count(item, "repairs", (int64_t)tally->repairs);
	json_out_number(item, "repair_seconds", tally->repair_seconds);
}

static void add_undrained(struct json_object *item, const struct link_tally *link)
{
	const struct link_event *event = link->latest->event;

	json_out_text(item, "node", link->latest->node->name);
	json_out_text(item, "port", event->port);
	json_out_text(item, "switch", event->remote.name);
	json_out_number(item, "switch_port", event->remote.port);
	json_out_count(item, "latest", event->before);
	json_out_count(item, "events", link->total);
	struct json_object *kinds = json_out_object(item, "kinds");

	for (int kind = 0; kind < EVENT_KIND_COUNT; kind++)
		if (link->counts[kind])
			json_out_count(kinds, link_event_kinds[kind], link->counts[kind]);
}

static void add_row(struct json_object *item, const struct downtime_tally *tally, enum downtime_key key)
{
	const struct node_finding *finding = &tally->latest.finding;

	json_out_text(item, key == BY_LINK ? "node" : "nodes", tally->nodes.list);
	if (key == BY_LINK) {
		json_out_text(item, "port", finding->subject);
		json_out_number(item, "switch_port", finding->remote.port);
	}
	if (key == BY_CODE) {
		json_out_text(item, "code", past_reason_code(finding));
	} else {
		json_out_text(item, "switch", finding->remote.name);
		json_out_words(item, "codes", tally->codes);
		json_out_flag(item, "repeat", repeats(tally));
	}
	json_out_number(item, "latest", tally->latest.start);
	add_tally(item, tally);
}

void downtime_print_json(const struct downtime *downtime, FILE *out)
{
	struct json_object *root = json_out_start();

	json_out_count(root, "from", downtime->period.from);
	json_out_count(root, "to", downtime->period.to);
	add_tally(root, total_of(downtime));
	for (enum downtime_key key = BY_LINK; key < DOWNTIME_KEY_COUNT; key++) {
		struct json_object *rows = json_out_array(root, tables[key].member);

		for (size_t i = 0; i < downtime->tables[key].count; i++)
			add_row(json_out_item(rows), &downtime->tables[key].rows[i], key);
	}
	json_out_number(root, "events_from", downtime->view ? downtime->view->period.from : 0);
	struct json_object *links = json_out_array(root, "undrained_links");

	for (size_t i = 0; i < downtime->undrained_count; i++)
		add_undrained(json_out_item(links), &downtime->undrained[i]);
	json_out_finish(root, out);
}
