#include "admin/status.h"

#include "admin/event_words.h"

static const char *const state_names[STANDING_COUNT] = {
	[STANDING_DRAINED] = "drained",	      [STANDING_ANNOTATED] = "annotated",
	[STANDING_TAKEN_OVER] = "taken-over", [STANDING_DOWN] = "down",
	[STANDING_FAILING] = "failing",	      [STANDING_WOULD_DRAIN] = "would-drain",
	[STANDING_WARNED] = "warned",	      [STANDING_UNCHECKED] = "unchecked",
	[STANDING_UNREADABLE] = "unreadable", [STANDING_UNPUBLISHED] = "unpublished",
};

static struct json_object *add_item(struct json_object *array, const char *key, const char *nodes,
				    const struct status_node *member)
{
	struct json_object *item = json_out_item(array);

	json_out_text(item, key, nodes);
	json_out_text(item, "state", state_names[member->standing]);
	json_out_text(item, "why", member->withheld ? drain_withheld_names[member->withheld] : NULL);
	json_out_text(item, "code", member->fault.code);
	json_out_text(item, "switch", member->fault.switch_name);
	return item;
}

static void add_node(struct json_object *nodes, const struct status_node *member)
{
	struct json_object *item = add_item(nodes, "node", member->node->name, member);

	json_out_number(item, "switch_port", member->fault.switch_port);
	json_out_text(item, "port", member->fault.subject);
	json_out_text(item, "message", member->fault.message);
	json_out_number(item, "since", member->since);
	json_out_text(item, "reason", member->node->reason);
	json_out_flag(item, "has_jobs", member->node->has_jobs);
	json_out_flag(item, "responding", !member->node->silent);
}

/* There may be a hundred thousand. */
static void add_events(struct json_object *events, const struct status *status)
{
	struct json_object *item = json_object_new_object();

	for (size_t i = 0; i < status->view->event_count; i++) {
		if (!status_has_event(status, &status->view->events[i]))
			continue;
		event_words_add_json(item, &status->view->events[i]);
		json_out_add_copy(events, item);
	}
	json_object_put(item);
}

void status_print_json(const struct status *status, FILE *out)
{
	const struct cluster_view *view = status->view;
	struct json_object *root = json_out_start();

	json_out_text(root, "verdict", code_verdict_name(status_severity(status)));
	struct json_object *counts = json_out_object(root, "counts");
	struct json_object *groups = json_out_array(root, "groups"), *nodes = json_out_array(root, "nodes");
	struct json_object *shared = json_out_array(root, "fabric_events"),
			   *events = json_out_array(root, "events");

	json_out_count(counts, "nodes", (int64_t)status->chosen_count);
	for (enum standing standing = 0; standing < STANDING_COUNT; standing++)
		json_out_count(counts, state_names[standing], (int64_t)status->counts[standing]);
	json_out_count(counts, "would-drain-within-cap", (int64_t)status->observed.drains);
	for (const struct status_group *group = status->groups; group < status->groups + status->group_count;
	     group++) {
		json_out_count(add_item(groups, "nodes", group->nodes.list, group->members), "count",
			       (int64_t)group->nodes.count);
		for (size_t i = 0; i < group->nodes.count; i++)
			add_node(nodes, &group->members[i]);
	}
	for (size_t i = 0; i < view->shared_count; i++)
		if (status_has_shared(status, view->latest_shared[i]))
			event_words_add_shared_json(json_out_item(shared), view->latest_shared[i]);
	add_events(events, status);
	json_out_text(root, "incomplete", status->incomplete.list);
	json_out_finish(root, out);
}
