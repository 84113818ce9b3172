/* `ib-check drained`: the status's groups of our own drains, which come first, with their whole reasons. */
#include "cli/view/status_words.h"

#include "cli/common/json_out.h"
#include "cli/view/wording.h"
#include "util/macros.h"

static size_t count_groups(const struct status *status)
{
	size_t count = 0;

	while (count < status->group_count && status->groups[count].members->state == STATUS_DRAINED)
		count++;
	return count;
}

void status_print_drained(const struct status *status, const struct painter *painter)
{
	size_t count = status->counts[STATUS_DRAINED], groups = count_groups(status);
	FILE *out = painter->out;
	int width = 0;

	for_each_in(member, status->members, count)
		width = MAX(width, (int)strlen(member->node->name));
	for_each_in(group, status->groups, groups) {
		status_print_cause(status, &group->members->finding, painter);
		fprintf(out, ": %s, %s\n", wording_count(group->nodes.count, "node").text, group->nodes.list);
		for_each_in(member, group->members, group->nodes.count)
			fprintf(out, "  %-*s  %4s  %s%s\n", width, member->node->name,
				wording_age(status->view->now - member->since).text, member->node->ours.text,
				member->node->has_jobs ? " (jobs still running)" : "");
		fputc('\n', out);
	}
	if (count == 0) {
		fputs("No node is drained by ib-check.\n", out);
		return;
	}
	const struct status_node *first = status->groups->members;

	fprintf(out, "%s %s drained by ib-check. For what to do, run \"ib-check explain %s\".\n",
		wording_count(count, "node").text, count == 1 ? "is" : "are",
		first->finding.code == NO_CODE ? first->node->name : past_reason_code(&first->finding));
}

static void add_drain(struct json_object *item, const struct status_node *member, int64_t now)
{
	const struct node_finding *finding = &member->finding;

	json_out_text(item, "node", member->node->name);
	json_out_text(item, "code", past_reason_code(finding));
	json_out_text(item, "port", finding->subject);
	json_out_text(item, "switch", finding->remote.name);
	json_out_number(item, "switch_port", finding->remote.port);
	json_out_number(item, "since", member->since);
	json_out_count(item, "age", MAX(now - member->since, 0)); /* the controller's clock may be ahead of ours */
	json_out_flag(item, "has_jobs", member->node->has_jobs);
	json_out_flag(item, "resume_by_hand", member->resume != RESUME_WHEN_CLEAN);
	json_out_text(item, "reason", member->node->ours.text);
}

void status_print_drained_json(const struct status *status, FILE *out)
{
	struct json_object *root = json_out_start();
	struct json_object *groups = json_out_array(root, "groups"), *drains = json_out_array(root, "drains");
	size_t count = count_groups(status);

	for_each_in(group, status->groups, count) {
		struct json_object *item = json_out_item(groups);

		json_out_text(item, "code", past_reason_code(&group->members->finding));
		json_out_text(item, "switch", group->members->finding.remote.name);
		json_out_count(item, "count", (int64_t)group->nodes.count);
		json_out_text(item, "nodes", group->nodes.list);
		for_each_in(member, group->members, group->nodes.count)
			add_drain(json_out_item(drains), member, status->view->now);
	}
	json_out_finish(root, out);
}
