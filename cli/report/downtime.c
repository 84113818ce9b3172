#include "cli/report/downtime.h"

#include <stdlib.h>
#include <string.h>

#include "cli/view/wording.h"
#include "util/macros.h"

/* A drain that proves one too many for MaxDrained is withdrawn within seconds, and nothing is mended so fast. */
#define SHORTEST_DRAIN (20 * SECOND)

/* A switch had an outage if so many of its nodes were drained for `down` within a few health checks. */
#define OUTAGE_NODES 3
#define OUTAGE_ONSET (15 * MINUTE)

static int64_t seconds_within(const struct downtime *downtime, const struct node_event *event)
{
	return MAX(MIN(event->end ? event->end : downtime->period.to, downtime->period.to) -
			   MAX(event->start, downtime->period.from),
		   0);
}

static bool continues(const struct downtime_drain *drain, const struct node_event *event)
{
	return strcmp(drain->node, event->node) == 0 && drain->end && event->start <= drain->end;
}

static bool counts(const struct downtime *downtime, const struct downtime_drain *drain)
{
	return drain->start <= downtime->period.to &&
	       (!drain->end ||
		(drain->end > downtime->period.from && drain->end - drain->start >= SHORTEST_DRAIN / SECOND));
}

static bool find_drains(struct downtime *downtime, const struct node_event *events, size_t count)
{
	struct downtime_drain *drain = NULL;
	size_t kept = 0;

	for_each_in(event, events, count) {
		struct past_reason reason;
		bool is_ours = past_reason_read(event->reason, &reason);

		if (!drain || !continues(drain, event)) {
			if (!is_ours)
				continue;
			if (!(drain = ARRAY_ADD(downtime->drains, downtime->drain_count)))
				return false;
			*drain = (struct downtime_drain){ .node = event->node,
							  .finding = reason.finding,
							  .start = event->start };
		}
		drain->end = event->end;
		drain->seconds += seconds_within(downtime, event);
		drain->taken_over_seconds += is_ours ? 0 : seconds_within(downtime, event);
	}
	for_each_in(found, downtime->drains, downtime->drain_count)
		if (counts(downtime, found))
			downtime->drains[kept++] = *found;
	downtime->drain_count = kept;
	return true;
}

static int compare_keys(const struct downtime_drain *a, const struct downtime_drain *b, enum downtime_key key)
{
	int order = 0;

	if (key == BY_LINK && (order = strverscmp(a->node, b->node)) == 0)
		return strverscmp(a->finding.subject, b->finding.subject);
	if (key == BY_SWITCH)
		return strverscmp(a->finding.remote.name, b->finding.remote.name);
	return key == BY_CODE ? strcmp(past_reason_code(&a->finding), past_reason_code(&b->finding)) : order;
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
	if (!drain->finding.remote.port && compare_keys(drain, other, BY_LINK) == 0)
		drain->finding.remote = other->finding.remote;
}

/* A dead link cannot be asked for its switch. Such a drain gets that of the link's last drain, or else its next. */
static void share_switches(struct downtime_drain **by_link, size_t count)
{
	for (size_t i = 1; i < count; i++)
		borrow_switch(by_link[i], by_link[i - 1]);
	for (size_t i = count; i > 1; i--)
		borrow_switch(by_link[i - 2], by_link[i - 1]);
}

static bool is_down_on_switch_of(const struct downtime_drain *drain, const struct downtime_drain *first)
{
	return drain->finding.code == CODE_DOWN && drain->finding.remote.port &&
	       compare_keys(drain, first, BY_SWITCH) == 0;
}

/* Until when the outage that starts with the first drain lasts, which is until a node is back; 0 if none starts. */
static int64_t outage_end(struct downtime_drain *const *drains, size_t count)
{
	const struct downtime_drain *first = drains[0];
	const char *nodes[OUTAGE_NODES];
	int64_t end = INT64_MAX;
	size_t found = 0;

	for (size_t i = 0; i < count && found < OUTAGE_NODES && compare_keys(drains[i], first, BY_SWITCH) == 0;
	     i++) {
		size_t known = 0;

		if (drains[i]->start > MIN(first->start + OUTAGE_ONSET / SECOND, end))
			break;
		while (known < found && strcmp(nodes[known], drains[i]->node) != 0)
			known++;
		if (known < found || !is_down_on_switch_of(drains[i], first))
			continue;
		nodes[found++] = drains[i]->node;
		end = MIN(end, drains[i]->end ? drains[i]->end : end);
	}
	return found == OUTAGE_NODES ? end : 0;
}

/* slurmdbd dates a drain from the end of the node's last job, so others join an outage for as long as it lasts. */
static void find_outages(struct downtime_drain **by_switch, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		struct downtime_drain *first = by_switch[i];
		int64_t end = first->is_switchs || !is_down_on_switch_of(first, first)
				      ? 0
				      : outage_end(&by_switch[i], count - i);

		first->starts_outage = end > 0;
		for (size_t j = i; end && j < count && by_switch[j]->start <= end &&
				   compare_keys(by_switch[j], first, BY_SWITCH) == 0;
		     j++)
			by_switch[j]->is_switchs |= is_down_on_switch_of(by_switch[j], first);
	}
}

static bool is_in_table(const struct downtime_drain *drain, enum downtime_key key)
{
	return key == BY_LINK ? !drain->is_switchs : key != BY_SWITCH || drain->finding.remote.port;
}

static int compare_lengths(const void *one, const void *other)
{
	int64_t a = *(const int64_t *)one, b = *(const int64_t *)other;

	return (a > b) - (a < b);
}

/* Sums up drains that have the same key. */
static bool add_row(struct downtime *downtime, enum downtime_key key, struct downtime_drain **drains, size_t count)
{
	struct downtime_tally tally = { 0 }, *row = NULL;
	int64_t *lengths = calloc(count, sizeof(*lengths));

	if (!lengths)
		return false;
	for (size_t i = 0; i < count; i++) {
		const struct downtime_drain *drain = drains[i];

		if (!is_in_table(drain, key))
			continue;
		tally.latest = drain;
		tally.drains++;
		tally.open_drains += !drain->end;
		tally.outages += drain->starts_outage;
		tally.outage_drains += drain->is_switchs;
		tally.seconds += drain->seconds;
		tally.taken_over_seconds += drain->taken_over_seconds;
		if (drain->end && drain->end <= downtime->period.to)
			lengths[tally.repairs++] = drain->end - drain->start;
		wording_add_once(tally.codes, sizeof(tally.codes), past_reason_code(&drain->finding));
		hosts_add(&tally.nodes, drain->node);
	}
	qsort(lengths, tally.repairs, sizeof(*lengths), compare_lengths);
	if (tally.repairs > 0)
		tally.repair_seconds = (lengths[(tally.repairs - 1) / 2] + lengths[tally.repairs / 2]) / 2;
	free(lengths);
	if (tally.drains > 0 && hosts_finish(&tally.nodes) &&
	    (row = ARRAY_ADD(downtime->tables[key].rows, downtime->tables[key].count)))
		*row = tally;
	else
		hosts_free(&tally.nodes);
	return row || tally.drains == 0;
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

static void sort_drains(struct downtime_drain **order, size_t count, enum downtime_key key)
{
	qsort_r(order, count, sizeof(struct downtime_drain *), compare_drains, &key);
}

static bool fill_table(struct downtime *downtime, struct downtime_drain **order, enum downtime_key key)
{
	struct downtime_table *table = &downtime->tables[key];

	sort_drains(order, downtime->drain_count, key);
	for (size_t first = 0, next = 0; first < downtime->drain_count; first = next) {
		while (next < downtime->drain_count && compare_keys(order[first], order[next], key) == 0)
			next++;
		if (!add_row(downtime, key, &order[first], next - first))
			return false;
	}
	if (table->rows)
		qsort_r(table->rows, table->count, sizeof(*table->rows), compare_tallies, &key);
	return true;
}

static bool is_about(const struct node_finding *finding, const char *port)
{
	return finding->subject[0] &&
	       (snapshot_name_covers(finding->subject, port) || snapshot_name_covers(port, finding->subject));
}

/* The drains are by node. One of a node that still runs jobs is not yet known to slurmdbd. */
static bool was_drained(const struct downtime *downtime, const struct noted_event *noted)
{
	const struct slurm_node *node = noted->node;
	size_t first = 0, past = downtime->drain_count;
	struct past_reason reason;

	while (first < past) {
		size_t middle = (first + past) / 2;

		if (strverscmp(downtime->drains[middle].node, node->name) < 0)
			first = middle + 1;
		else
			past = middle;
	}
	for (; first < downtime->drain_count && strcmp(downtime->drains[first].node, node->name) == 0; first++)
		if (!downtime->drains[first].is_switchs &&
		    is_about(&downtime->drains[first].finding, noted->event->port))
			return true;
	return node->drained_by && past_reason_read(node->reason, &reason) &&
	       is_about(&reason.finding, noted->event->port);
}

static bool find_undrained(struct downtime *downtime)
{
	for_each_in(link, downtime->status->links, downtime->status->link_count) {
		if (was_drained(downtime, link->latest))
			continue;
		struct status_link *place = ARRAY_ADD(downtime->undrained, downtime->undrained_count);

		if (!place)
			return false;
		*place = *link;
	}
	return true;
}

int downtime_tally(struct downtime *downtime, const struct node_event *events, size_t count, struct period period,
		   const struct status *status, struct error *error)
{
	struct downtime_drain **order = calloc(count + 1, sizeof(struct downtime_drain *));

	*downtime = (struct downtime){ .period = period, .status = status };
	bool whole = order && find_drains(downtime, events, count);

	if (whole) {
		for (size_t i = 0; i < downtime->drain_count; i++)
			order[i] = &downtime->drains[i];
		sort_drains(order, downtime->drain_count, BY_LINK);
		share_switches(order, downtime->drain_count);
		sort_drains(order, downtime->drain_count, BY_SWITCH);
		find_outages(order, downtime->drain_count);
	}
	for (enum downtime_key key = 0; whole && key < DOWNTIME_KEY_COUNT; key++)
		whole = fill_table(downtime, order, key);
	free(order);
	return whole && (!status || find_undrained(downtime)) ? 0 : error_set(error, "out of memory");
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
	free(downtime->undrained);
}
