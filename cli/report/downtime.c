#include "cli/report/downtime.h"

#include "cli/common/allocated.h"
#include "cli/view/wording.h"
#include "model/shared_loss.h"

/* A drain that proves one too many for MaxDrained is withdrawn within seconds, and nothing is mended so fast. */
#define SHORTEST_DRAIN (20 * SECOND)

/* The nodes of a dead switch are drained within a few health checks of each other. */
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

static void find_drains(struct downtime *downtime, const struct node_event *events, size_t count)
{
	struct downtime_drain *drain = NULL;
	size_t kept = 0;

	for_each_in(event, events, count) {
		struct past_reason reason;
		bool is_ours = past_reason_read(event->reason, &reason);

		if (!drain || !continues(drain, event)) {
			if (!is_ours)
				continue;
			drain = ARRAY_APPEND(downtime->drains, downtime->drain_count);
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
}

static int compare_keys(const struct downtime_drain *a, const struct downtime_drain *b, enum downtime_key key)
{
	if (key == BY_LINK)
		return strcmp(a->node, b->node) ? strverscmp(a->node, b->node)
						: strverscmp(a->finding.subject, b->finding.subject);
	if (key == BY_SWITCH)
		return strverscmp(a->finding.remote.name, b->finding.remote.name);
	return key == BY_CODE ? strcmp(past_reason_code(&a->finding), past_reason_code(&b->finding)) : 0;
}

static int compare_drains(const void *one, const void *other, void *key)
{
	const struct downtime_drain *a = one, *b = other;
	int order = compare_keys(a, b, *(enum downtime_key *)key);

	return order ? order : COMPARE(a->start, b->start);
}

static void sort_drains(struct downtime *downtime, enum downtime_key key)
{
	if (downtime->drains)
		qsort_r(downtime->drains, downtime->drain_count, sizeof(*downtime->drains), compare_drains, &key);
}

static void borrow_switch(struct downtime_drain *drain, const struct downtime_drain *other)
{
	if (!drain->finding.remote.port && compare_keys(drain, other, BY_LINK) == 0)
		drain->finding.remote = other->finding.remote;
}

/* A dead link cannot be asked for its switch. Such a drain gets that of the link's last drain, or else its next. */
static void share_switches(struct downtime *downtime)
{
	sort_drains(downtime, BY_LINK);
	for (size_t i = 1; i < downtime->drain_count; i++)
		borrow_switch(&downtime->drains[i], &downtime->drains[i - 1]);
	for (size_t i = downtime->drain_count; i > 1; i--)
		borrow_switch(&downtime->drains[i - 2], &downtime->drains[i - 1]);
}

static bool is_down_on_switch(const struct downtime_drain *drain)
{
	return drain->finding.code == CODE_DOWN && drain->finding.remote.port;
}

static int64_t end_of(const struct downtime_drain *drain)
{
	return drain->end ? drain->end : INT64_MAX;
}

/* slurmdbd has no link events, so the first minutes of a drain for `down` stand for the loss. */
static struct link_event loss_of(const struct downtime_drain *drain)
{
	return (struct link_event){ .count = 1,
				    .after = drain->start,
				    .before = MIN(drain->start + OUTAGE_ONSET / SECOND, end_of(drain)),
				    .remote = drain->finding.remote };
}

/* If the first drain's loss was shared, returns when the first node of that outage was back; otherwise 0. */
static int64_t outage_end(const struct downtime_drain *first, const struct downtime_drain *past)
{
	struct link_event loss = loss_of(first);
	struct link_losses link = { .host = first->node };
	int64_t end = INT64_MAX;

	shared_loss_add(&link, &loss, 1);
	for (const struct downtime_drain *drain = first; drain < past && !link.shared; drain++) {
		struct link_event other = loss_of(drain);

		if (!shared_loss_coincide(&loss, &other))
			break;
		if (!is_down_on_switch(drain))
			continue;
		shared_loss_compare(&link, drain->node, other.port, &other, 1);
		end = MAX(MIN(end, end_of(drain)), drain->start);
	}
	return shared_loss_finish(&link) ? end : 0;
}

/* slurmdbd dates a drain from the end of the node's last job, so others join an outage for as long as it lasts. */
static void find_outages(struct downtime *downtime)
{
	sort_drains(downtime, BY_SWITCH);
	for_each_in(first, downtime->drains, downtime->drain_count) {
		const struct downtime_drain *past = downtime->drains + downtime->drain_count;
		int64_t end = first->is_in_outage || !is_down_on_switch(first) ? 0 : outage_end(first, past);

		first->starts_outage = end > 0;
		for (struct downtime_drain *drain = first;
		     end && drain < past && drain->start <= end && compare_keys(drain, first, BY_SWITCH) == 0;
		     drain++)
			drain->is_in_outage |= is_down_on_switch(drain);
	}
}

static bool is_in_table(const struct downtime_drain *drain, enum downtime_key key)
{
	return key == BY_LINK ? !drain->is_in_outage : key != BY_SWITCH || drain->finding.remote.port;
}

/* Sums up drains that have the same key. */
static void add_row(struct downtime *downtime, enum downtime_key key, const struct downtime_drain *drains,
		    size_t count)
{
	struct downtime_tally tally = { 0 };
	int64_t *lengths = allocated(calloc(count, sizeof(*lengths)));

	for_each_in(drain, drains, count) {
		if (!is_in_table(drain, key))
			continue;
		tally.latest = *drain;
		tally.drains++;
		tally.open_drains += !drain->end;
		tally.outages += drain->starts_outage;
		tally.outage_drains += drain->is_in_outage;
		tally.seconds += drain->seconds;
		tally.taken_over_seconds += drain->taken_over_seconds;
		if (drain->end && drain->end <= downtime->period.to)
			lengths[tally.repairs++] = drain->end - drain->start;
		wording_add_once(tally.codes, sizeof(tally.codes), past_reason_code(&drain->finding));
		hosts_add(&tally.nodes, drain->node);
	}
	qsort(lengths, tally.repairs, sizeof(*lengths), array_by_int64);
	if (tally.repairs > 0)
		tally.repair_seconds = (lengths[(tally.repairs - 1) / 2] + lengths[tally.repairs / 2]) / 2;
	free(lengths);
	if (tally.drains == 0)
		return;
	hosts_finish(&tally.nodes);
	*ARRAY_APPEND(downtime->tables[key].rows, downtime->tables[key].count) = tally;
}

static int compare_tallies(const void *one, const void *other, void *key)
{
	const struct downtime_tally *a = one, *b = other;
	int order = COMPARE(b->drains, a->drains);

	order = order ? order : COMPARE(b->seconds, a->seconds);
	return order ? order : compare_keys(&a->latest, &b->latest, *(enum downtime_key *)key);
}

static void fill_table(struct downtime *downtime, enum downtime_key key)
{
	struct downtime_table *table = &downtime->tables[key];
	const struct downtime_drain *drains = downtime->drains;

	sort_drains(downtime, key);
	for (size_t first = 0, next = 0; first < downtime->drain_count; first = next) {
		while (next < downtime->drain_count && compare_keys(&drains[first], &drains[next], key) == 0)
			next++;
		add_row(downtime, key, &drains[first], next - first);
	}
	if (table->rows)
		qsort_r(table->rows, table->count, sizeof(*table->rows), compare_tallies, &key);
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
		if (!downtime->drains[first].is_in_outage &&
		    is_about(&downtime->drains[first].finding, noted->event->port))
			return true;
	return node->drained_by && past_reason_read(node->reason, &reason) &&
	       is_about(&reason.finding, noted->event->port);
}

static void find_undrained(struct downtime *downtime)
{
	size_t count;

	sort_drains(downtime, BY_LINK);
	downtime->undrained = link_tally_rank(downtime->view, &count);
	for_each_in(link, downtime->undrained, count)
		if (!was_drained(downtime, link->latest))
			downtime->undrained[downtime->undrained_count++] = *link;
}

void downtime_tally(struct downtime *downtime, const struct node_event *events, size_t count, struct period period,
		    const struct cluster_view *view)
{
	*downtime = (struct downtime){ .period = period, .view = view };
	find_drains(downtime, events, count);
	share_switches(downtime);
	find_outages(downtime);
	for (enum downtime_key key = 0; key < DOWNTIME_KEY_COUNT; key++)
		fill_table(downtime, key);
	if (view)
		find_undrained(downtime);
}

void downtime_free(struct downtime *downtime)
{
	for_each_in(table, downtime->tables, DOWNTIME_KEY_COUNT) {
		for_each_in(row, table->rows, table->count)
			hosts_free(&row->nodes);
		free(table->rows);
	}
	free(downtime->drains);
	free(downtime->undrained);
}
