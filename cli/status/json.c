#include "cli/view/status_words.h"

#include "cli/view/event_words.h"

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
	struct json_object *item = json_object_new_object();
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

		json_out_text(inner, "severity", code_severity_name(finding->severity));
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

static void add_switches_and_versions(struct json_object *root, const struct status *status)
{
	struct json_object *switches = json_out_array(root, "dead_switches");
	struct json_object *versions = json_out_array(root, "versions");

	for_each_in(dead, status->dead, status->dead_count)
		json_out_text(add_hosts(switches, &dead->nodes), "switch", dead->name);
	for_each_in(version, status->versions, status->version_count)
		json_out_text(add_hosts(versions, &version->nodes), "version", version->name);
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
	add_switches_and_versions(root, status);
	for (size_t i = 0; i < view->shared_count; i++)
		if (status_has_shared(status, view->latest_shared[i]))
			event_words_add_shared_json(json_out_item(shared), view->latest_shared[i]);
	add_events(events, status);
	json_out_text(root, "incomplete", status->incomplete.list);
	json_out_finish(root, out);
}
