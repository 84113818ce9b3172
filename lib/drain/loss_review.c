#include "drain/loss_review.h"

#include <stdlib.h>
#include <string.h>

#include "drain/node_drain.h"
#include "policy/fabric_event.h"
#include "slurm/cluster.h"
#include "slurm/drain_count.h"
#include "slurm/nodes.h"
#include "store/event_file.h"
#include "util/file.h"
#include "util/log.h"

/* A loss's first review is for maintenance, and the others are of the node table. */
#define MOST_REVIEWS 4

static bool counts(const struct logged_event *logged)
{
	return logged->event.kind == EVENT_LOSS && logged->excused < logged->event.count;
}

static void excuse(struct logged_event *logged, int64_t count, enum event_cause cause)
{
	char text[EVENT_TEXT_SIZE];

	logged->excused = count;
	if (counts(logged))
		return;
	logged->event.cause = cause;
	link_event_describe(&logged->event, "", text);
	log_line(LOG_NOTICE, "will not count a loss %s: %s",
		 cause == CAUSE_FABRIC ? "that other hosts shared" : "under maintenance", text);
}

int loss_review_maintenance(const struct check *check, struct error *error)
{
	struct node_state state;
	struct event_log log;
	struct error unsaved; /* stops no drain; the history lies beside the log, and reports the folder */
	bool excused = false;

	if (!node_drain_has_new_loss(check))
		return false;
	cluster_connect();
	if (nodes_load_state(check->node, &state, error) < 0)
		return -1;
	int lock = event_file_begin(&log, &unsaved);

	if (lock < 0)
		return false;
	for_each_logged(logged, &log) {
		if (!event_log_is_unreviewed(logged))
			continue;
		logged->reviews = 1;
		if (state.maintenance)
			excuse(logged, logged->event.count, CAUSE_MAINTENANCE);
		excused |= state.maintenance;
	}
	return event_file_commit(lock, &log, &unsaved) == 0 && excused;
}

bool loss_review_is_open(void)
{
	struct event_log log;

	event_file_load(&log);
	for_each_logged(logged, &log)
		if (counts(logged) && logged->serial && logged->reviews < MOST_REVIEWS)
			return true;
	return false;
}

/* A card that leaves the bus is no switch's doing. A port that Ports= misses is, if it is only down. */
static bool is_down(const struct check *check, const char *name)
{
	for_each_port(port, check->snapshot)
		if (strcmp(port->name, name) == 0)
			return port->state != STATE_ACTIVE && port->state != STATE_UNREAD;
	return false;
}

static struct logged_event *latest_loss(struct event_log *log, const char *port)
{
	struct logged_event *latest = NULL;

	for_each_logged(logged, log)
		if (logged->event.kind == EVENT_LOSS && strcmp(logged->event.port, port) == 0)
			latest = logged;
	return latest;
}

/* The node's own come first, from its log, since its note may lag behind. */
static int list_losses(const struct check *check, const struct node_notes *table, const struct noted_node *self,
		       struct event_log *log, struct loss_list *list)
{
	for_each_logged(logged, log) {
		if (logged->event.kind != EVENT_LOSS)
			continue;
		struct node_loss *loss = fabric_event_add(list, self->name, self->host, &logged->event);

		if (!loss)
			return -1;
		loss->still_down =
			is_down(check, logged->event.port) && logged == latest_loss(log, logged->event.port);
	}
	for (const struct noted_node *other = table->nodes; other < table->nodes + table->count; other++) {
		size_t first = list->count;

		if (other != self && fabric_event_add_note(list, other->name, other->host, other->note) < 0)
			return -1;
		for (size_t i = first; i < list->count; i++)
			list->items[i].under_other_cap = !drain_count_covers(&check->config.max_drained, other);
	}
	return 0;
}

static bool is_down_together(const struct loss_list *list, size_t own, const struct finding *finding)
{
	for (const struct node_loss *loss = list->items; loss < list->items + own; loss++)
		if (loss->down_together && fabric_event_is_down(finding->code) &&
		    strcmp(loss->event.port, finding->subject) == 0)
			return true;
	return false;
}

static void take_result(const struct check *check, const struct loss_list *list, struct event_log *log,
			struct loss_review *review)
{
	size_t own = 0;

	for_each_logged(logged, log) {
		if (logged->event.kind != EVENT_LOSS || own == list->count)
			continue;
		int64_t shared = list->items[own++].shared;

		if (shared > logged->excused && logged->event.cause == CAUSE_OWN) {
			excuse(logged, shared, CAUSE_FABRIC);
			review->excused = true;
		}
		logged->reviews += check->options.depth == DEPTH_HEALTH && logged->reviews < MOST_REVIEWS;
	}
	review->down_together = check->verdict->severity == SEVERITY_FAIL;
	for_each_finding(finding, check->verdict)
		if (finding->severity == SEVERITY_FAIL && !is_down_together(list, own, finding))
			review->down_together = false;
}

int loss_review_fabric(const struct check *check, const struct node_notes *table, struct loss_review *review,
		       struct error *error)
{
	const struct max_drained *max = &check->config.max_drained;
	const struct noted_node *self = node_notes_find(table, check->node);
	struct drain_count count = drain_count_take(table, self, max, NULL);
	struct loss_list list = { 0 };
	struct event_log log;
	struct error unsaved; /* the history lies beside it, and reports a folder that cannot be written */
	int lock = event_file_begin(&log, &unsaved), result = 0;

	*review = (struct loss_review){ 0 };
	if (lock < 0)
		event_file_load(&log);
	if (list_losses(check, table, self, &log, &list) < 0 ||
	    fabric_event_find(&list, max_drained_limit(max, &count)) < 0)
		result = error_set(error, "out of memory");
	else
		take_result(check, &list, &log, review);
	if (lock >= 0 && log.count > 0)
		event_file_commit(lock, &log, &unsaved);
	else
		file_close(lock);
	free(list.items);
	return result;
}

uint32_t loss_review_serial(const struct check *check)
{
	const struct finding *worst = check->verdict->findings;
	struct event_log log;

	event_file_load(&log);
	const struct logged_event *loss = latest_loss(&log, worst->subject);
	bool rests_on_it = worst->code == CODE_FLAP || fabric_event_is_down(worst->code);

	return loss && rests_on_it && counts(loss) ? loss->serial : 0;
}

bool loss_review_drains(struct drain_state *state)
{
	struct event_log log;
	bool latest = false;

	event_file_load(&log);
	for (int i = DRAINS_A_DAY - 1; i >= 0; i--) {
		const struct logged_event *loss =
			state->loss_serials[i] ? event_log_find(&log, state->loss_serials[i]) : NULL;

		if (loss && !counts(loss)) {
			drain_take_back(state, i);
			latest = i == 0;
		}
	}
	return latest;
}
