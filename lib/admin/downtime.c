#include "admin/downtime.h"

#include <stdlib.h>
#include <string.h>

#include "util/macros.h"

static int64_t seconds_within(const struct downtime *downtime, const struct node_event *event)
{
	return MAX(MIN(event->end ? event->end : downtime->to, downtime->to) - MAX(event->start, downtime->from),
		   0);
}

static bool continues(const struct downtime_drain *drain, const struct node_event *event)
{
	return strcmp(drain->node, event->node) == 0 && drain->end && event->start <= drain->end;
}

static void find_drains(struct downtime *downtime, const struct node_event *events, size_t count)
{
	struct downtime_drain *drain = NULL;
	size_t found = 0;

	for (const struct node_event *event = events; event < events + count; event++) {
		const char *ours = fault_find(event->reason);

		if (!drain || !continues(drain, event)) {
			if (!ours)
				continue;
			drain = &downtime->drains[found++];
			*drain = (struct downtime_drain){ .node = event->node, .start = event->start };
			fault_read(&drain->fault, ours);
		}
		drain->end = event->end;
		drain->seconds += seconds_within(downtime, event);
		drain->taken_over_seconds += ours ? 0 : seconds_within(downtime, event);
	}
	for (drain = downtime->drains; drain < downtime->drains + found; drain++)
		if (!drain->end || drain->end > downtime->from)
			downtime->drains[downtime->drain_count++] = *drain;
}

static int compare_keys(const struct downtime_drain *a, const struct downtime_drain *b, enum downtime_key key)
{
	int order = 0;

	if (key == BY_LINK && (order = strverscmp(a->node, b->node)) == 0)
		return strverscmp(a->fault.subject, b->fault.subject);
	if (key == BY_SWITCH)
		return strverscmp(a->fault.switch_name, b->fault.switch_name);
	return key == BY_CODE ? strcmp(a->fault.code, b->fault.code) : order;
}

static int compare_drains(const void *one, const void *other, void *key)
{
	const struct downtime_drain *a = *(struct downtime_drain *const *)one;
	const struct downtime_drain *b = *(struct downtime_drain *const *)other;
	int order = compare_keys(a, b, *(enum downtime_key *)key);

	return order ? order : (a->start > b->start) - (a->start < b->start);
}

static void borrow_switch(struct downtime_drain *drain, const struct downtime_drain *other)
{
	if (drain->fault.switch_name[0] || compare_keys(drain, other, BY_LINK) != 0)
		return;
	text_copy(drain->fault.switch_name, sizeof(drain->fault.switch_name), other->fault.switch_name);
	drain->fault.switch_port = other->fault.switch_port;
}

/* A dead link cannot be asked for its switch. Such a drain gets that of the link's last drain, or else its next. */
static void share_switches(struct downtime_drain **by_link, size_t count)
{
	for (size_t i = 1; i < count; i++)
		borrow_switch(by_link[i], by_link[i - 1]);
	for (size_t i = count; i > 1; i--)
		borrow_switch(by_link[i - 2], by_link[i - 1]);
}

static void add_drain(struct downtime_tally *tally, const struct downtime_drain *drain)
{
	const char *code = drain->fault.code;

	tally->latest = drain;
	tally->drains++;
	tally->open_drains += !drain->end;
	tally->seconds += drain->seconds;
	tally->taken_over_seconds += drain->taken_over_seconds;
	if (!text_list_has(tally->codes, code, strlen(code)))
		text_append(tally->codes, sizeof(tally->codes), "%s%s", tally->codes[0] ? "," : "", code);
	hosts_add(&tally->nodes, drain->node);
}

static int compare_tallies(const void *one, const void *other, void *key)
{
	const struct downtime_tally *a = one, *b = other;

	if (a->drains != b->drains)
		return a->drains > b->drains ? -1 : 1;
	if (a->seconds != b->seconds)
		return a->seconds > b->seconds ? -1 : 1;
	return compare_keys(a->latest, b->latest, *(enum downtime_key *)key);
}

static bool fill_table(struct downtime *downtime, struct downtime_drain **order, enum downtime_key key)
{
	struct downtime_table *table = &downtime->tables[key];

	table->rows = calloc(downtime->drain_count + 1, sizeof(*table->rows));
	bool whole = table->rows;

	qsort_r(order, downtime->drain_count, sizeof(struct downtime_drain *), compare_drains, &key);
	if (key == BY_LINK)
		share_switches(order, downtime->drain_count);
	for (size_t i = 0; whole && i < downtime->drain_count; i++) {
		if (key == BY_SWITCH && !order[i]->fault.switch_name[0])
			continue;
		if (table->count == 0 || compare_keys(table->rows[table->count - 1].latest, order[i], key) != 0)
			table->count++;
		add_drain(&table->rows[table->count - 1], order[i]);
	}
	for (size_t i = 0; whole && i < table->count; i++)
		whole = hosts_finish(&table->rows[i].nodes);
	if (whole)
		qsort_r(table->rows, table->count, sizeof(*table->rows), compare_tallies, &key);
	return whole;
}

int downtime_tally(struct downtime *downtime, const struct node_event *events, size_t count, int64_t from,
		   int64_t to, struct error *error)
{
	struct downtime_drain **order = calloc(count + 1, sizeof(struct downtime_drain *));

	*downtime = (struct downtime){ .from = from, .to = to };
	downtime->drains = calloc(count + 1, sizeof(*downtime->drains));
	bool whole = order && downtime->drains;

	if (whole)
		find_drains(downtime, events, count);
	for (size_t i = 0; whole && i < downtime->drain_count; i++)
		order[i] = &downtime->drains[i];
	for (enum downtime_key key = 0; whole && key < DOWNTIME_KEY_COUNT; key++)
		whole = fill_table(downtime, order, key);
	free(order);
	return whole ? 0 : error_set(error, "out of memory");
}

void downtime_free(struct downtime *downtime)
{
	for (struct downtime_table *table = downtime->tables; table < downtime->tables + DOWNTIME_KEY_COUNT;
	     table++) {
		for (size_t i = 0; i < table->count; i++)
			hosts_free(&table->rows[i].nodes);
		free(table->rows);
	}
	free(downtime->drains);
}
