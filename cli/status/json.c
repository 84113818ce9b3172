#include "cli/status/output.h"

#include "cli/common/allocated.h"

static void add_cause(struct json_object *item, const struct status *status, const struct node_finding *finding)
{
	json_out_text(item, "code", finding->severity ? past_reason_code(finding) : NULL);
	json_out_text(item, "switch", finding->remote.name);
	json_out_flag(item, "switch_is_dead", status_dead_switch(status, finding));
}

static void add_state(struct json_object *item, const struct status_node *member)
{
	json_out_text(item, "state", status_states[member->state].name);
	json_out_text(item, "why", status_why_name(member->why));
}

static void add_finding(struct json_object *item, const struct status *status, const struct node_finding *finding,
			enum resume resume)
{
	add_cause(item, status, finding);
	json_out_number(item, "switch_port", finding->remote.port);
	json_out_text(item, "port", finding->subject);
	json_out_text(item, "message", finding->severity ? status_message(finding, resume).text : NULL);
}

static void add_node(struct json_object *nodes, const struct status *status, const struct status_node *member)
{
	struct json_object *item = allocated(json_object_new_object());
	const struct node_note *note = member->note;

	json_out_text(item, "node", member->node->name);
	add_state(item, member);
	add_finding(item, status, &member->finding, member->resume);
	json_out_number(item, "since", member->since);
	json_out_text(item, "reason", member->node->reason);
	json_out_flag(item, "has_jobs", member->node->has_jobs);
	json_out_flag(item, "responding", !member->node->silent);
	json_out_number(item, "checked", note->stamp.checked);
	json_out_flag(item, "bad_config", note->stamp.has_bad_config);
	json_out_count(item, "omitted_findings", note->omitted_findings);
	struct json_object *findings = json_out_array(item, "findings");

	for_each_in(finding, note->findings, note->finding_count) {
		struct json_object *inner = json_out_item(findings);

		json_out_text(inner, "severity", code_severity_names[finding->severity]);
		add_finding(inner, status, finding, RESUME_WHEN_CLEAN);
		json_out_number(inner, "since", finding->since);
		json_out_text(inner, "pci", finding->pci);
		json_out_text(inner, "firmware", finding->firmware);
	}
	json_out_add_copy(nodes, item);
	json_object_put(item);
}

static struct json_object *add_hosts(struct json_object *array, const struct hosts *hosts)
{
	struct json_object *item = json_out_item(array);

	json_out_text(item, "nodes", hosts->list);
	json_out_count(item, "count", (int64_t)hosts->count);
	return item;
}

/* `count_key` may be NULL. */
static void add_groups(struct json_object *array, const struct host_groups *groups, const char *name_key,
		       const char *count_key)
{
	for_each_in(group, groups->items, groups->count) {
		struct json_object *item = add_hosts(array, &group->nodes);

		json_out_text(item, name_key, group->name);
		if (count_key)
			json_out_count(item, count_key, group->count);
	}
}

static void add_kept_back(struct json_object *array, const struct status *status)
{
	struct json_object *item = allocated(json_object_new_object());

	for_each_in(kept, status->kept_back, status->kept_back_count) {
		json_out_text(item, "node", kept->node->name);
		json_out_text(item, "why", why_in_service_names[kept->latest->why_in_service]);
		json_out_count(item, "count", (int64_t)kept->drains);
		json_out_count(item, "seconds", kept->seconds);
		json_out_flag(item, "resume_by_hand", kept->latest->waits_for_admin);
		json_out_add_copy(array, item);
	}
	json_object_put(item);
}

static void add_episodes(struct json_object *array, const struct cluster_view *view)
{
	struct json_object *item = allocated(json_object_new_object());

	for_each_node(node, view->notes) {
		for_each_in(episode, node->note.episodes.items, node->note.episodes.count) {
			if (!cluster_view_has_node(view, node) || !cluster_view_has_episode(view, episode))
				continue;
			event_words_add_episode_json(item, node->name, episode);
			json_out_add_copy(array, item);
		}
	}
	json_object_put(item);
}

/* There may be a hundred thousand. */
static void add_events(struct json_object *events, const struct cluster_view *view)
{
	struct json_object *item = allocated(json_object_new_object());

	for_each_in(noted, view->events, view->event_count) {
		if (!cluster_view_has_event(view, noted))
			continue;
		event_words_add_json(item, noted);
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

	json_out_count(counts, "nodes", (int64_t)status->view->chosen_count);
	for (enum status_state state = 0; state < STATUS_STATE_COUNT; state++)
		json_out_count(counts, status_states[state].name, (int64_t)status->counts[state]);
	json_out_count(counts, "would-drain-within-cap", (int64_t)status->observed.drains);
	for_each_in(group, status->groups, status->group_count) {
		struct json_object *item = add_hosts(groups, &group->nodes);

		add_state(item, group->members);
		add_cause(item, status, &group->members->finding);
		for_each_in(member, group->members, group->nodes.count)
			add_node(nodes, status, member);
	}
	add_groups(json_out_array(root, "dead_switches"), &status->dead, "switch", NULL);
	add_groups(json_out_array(root, "unsteady_switches"), &status->unsteady, "switch", "losses");
	add_groups(json_out_array(root, "versions"), &status->kinds[TRAIT_VERSION], "version", NULL);
	add_groups(json_out_array(root, "actions"), &status->kinds[TRAIT_ACTION], "action", NULL);
	add_groups(json_out_array(root, "configs"), &status->kinds[TRAIT_CONFIG], "config", NULL);
	add_kept_back(json_out_array(root, "kept_back"), status);
	add_episodes(json_out_array(root, "episodes"), view);
	for (size_t i = 0; i < view->shared_count; i++)
		if (cluster_view_has_shared(view, view->shared[i]))
			event_words_add_shared_json(json_out_item(shared), view->shared[i]);
	add_events(events, view);
	json_out_text(root, "incomplete", status->incomplete.list);
	json_out_finish(root, out);
}
