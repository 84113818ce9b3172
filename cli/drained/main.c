/* `ib-check drained`: the status's groups of our own drains, with their whole reasons. */
#include "cli/drained/drained.h"

#include "cli/view/login.h"
#include "cli/view/wording.h"

static const char *reason_of(const struct status_node *member)
{
	return member->state == STATUS_DRAINED ? member->node->ours.text : member->node->reason;
}

static void print_group(const struct status *status, const struct status_group *group, int width, FILE *out)
{
	enum status_state state = group->members->state;

	status_print_cause(status, &group->members->finding, out);
	if (state != STATUS_DRAINED)
		fprintf(out, ", %s", status_states[state].total);
	fprintf(out, ": %s, %s\n", wording_count(group->nodes.count, "node").text, group->nodes.list);
	for_each_in(member, group->members, group->nodes.count)
		fprintf(out, "  %-*s  %4s  %s%s\n", width, member->node->name,
			wording_age(status->view->now - member->since).text, reason_of(member),
			member->node->has_jobs ? " (jobs still running)" : "");
	fputc('\n', out);
}

void drained_print(const struct status *status, FILE *out)
{
	const struct status_node *first = NULL;
	size_t count = 0;
	int width = 0;

	for_each_in(member, status->members, status->member_count)
		if (member->is_our_drain)
			width = MAX(width, (int)strlen(member->node->name));
	for_each_in(group, status->groups, status->group_count) {
		if (!group->members->is_our_drain)
			continue;
		print_group(status, group, width, out);
		first = first ? first : group->members;
		count += group->nodes.count;
	}
	if (first)
		fprintf(out, "%s %s drained by ib-check. For what to do, run \"ib-check explain %s\".\n",
			wording_count(count, "node").text, count == 1 ? "is" : "are",
			first->finding.code == NO_CODE || first->state == STATUS_MENDED
				? first->node->name
				: past_reason_code(&first->finding));
	else
		fputs("No node is drained by ib-check.\n", out);
	if (count > status->counts[STATUS_DRAINED])
		fprintf(out, "An admin must resume the %s whose reason was annotated.\n",
			wording_count(count - status->counts[STATUS_DRAINED], "node").text);
	if (status->counts[STATUS_TAKEN_OVER])
		fprintf(out, "\"ib-check status\" also shows %s taken over by an admin's drain.\n",
			wording_count(status->counts[STATUS_TAKEN_OVER], "failing node").text);
}

static void add_drain(struct json_object *item, const struct status_node *member, int64_t now)
{
	const struct node_finding *finding = &member->finding;

	json_out_text(item, "node", member->node->name);
	json_out_text(item, "state", status_states[member->state].name);
	json_out_text(item, "code", past_reason_code(finding));
	json_out_text(item, "port", finding->subject);
	json_out_text(item, "switch", finding->remote.name);
	json_out_number(item, "switch_port", finding->remote.port);
	json_out_number(item, "since", member->since);
	json_out_count(item, "age", MAX(now - member->since, 0)); /* the controller's clock may be ahead of ours */
	json_out_flag(item, "has_jobs", member->node->has_jobs);
	json_out_flag(item, "resume_by_hand", !member->resumes_by_itself);
	json_out_text(item, "reason", reason_of(member));
}

static void print_json(const struct status *status, FILE *out)
{
	struct json_object *root = json_out_start();
	struct json_object *groups = json_out_array(root, "groups"), *drains = json_out_array(root, "drains");

	for_each_in(group, status->groups, status->group_count) {
		if (!group->members->is_our_drain)
			continue;
		struct json_object *item = json_out_item(groups);

		json_out_text(item, "state", status_states[group->members->state].name);
		json_out_text(item, "code", past_reason_code(&group->members->finding));
		json_out_text(item, "switch", group->members->finding.remote.name);
		json_out_count(item, "count", (int64_t)group->nodes.count);
		json_out_text(item, "nodes", group->nodes.list);
		for_each_in(member, group->members, group->nodes.count)
			add_drain(json_out_item(drains), member, status->view->now);
	}
	json_out_finish(root, out);
}

static int print(const struct status *status, const struct arguments *arguments)
{
	if (arguments->options[OPTION_JSON])
		print_json(status, stdout);
	else
		drained_print(status, stdout);
	return EXIT_SUCCESS;
}

static int run(const struct arguments *arguments)
{
	return login_with_status(arguments, print);
}

const struct command drained_command = {
	.name = "drained",
	.summary = "list the nodes that ib-check has drained, by fault and switch",
	.details = "Lists the nodes that ib-check has drained, with their whole reasons and their ages. They are\n"
		   "grouped by fault and switch, the largest group first, so that one bad leaf stands out.\n",
	.examples = "  ib-check drained\n"
		    "  ib-check drained --json | jq -r '.drains[] | select(.resume_by_hand).node'\n",
	.options = TAKES(JSON),
	.run = run,
};
