#include "admin/drained.h"

#include <stdlib.h>
#include <string.h>

#include "admin/node_list.h"
#include "admin/wording.h"
#include "report/json_out.h"
#include "util/macros.h"

static int compare_members(const void *one, const void *other)
{
	const struct drained_node *a = one, *b = other;
	int order = fault_compare(&a->fault, &b->fault);

	return order ? order : strverscmp(a->drain->node, b->drain->node);
}

static int compare_groups(const void *one, const void *other)
{
	const struct drain_group *a = one, *b = other;

	if (a->count != b->count)
		return a->count > b->count ? -1 : 1;
	return fault_compare(&a->members->fault, &b->members->fault);
}

static int name_nodes(struct drain_group *group)
{
	const char **names = calloc(group->count + 1, sizeof(*names));

	for (size_t i = 0; names && i < group->count; i++)
		names[i] = group->members[i].drain->node;
	group->nodes = names ? node_list_format(names, group->count) : NULL;
	free(names);
	return group->nodes ? 0 : -1;
}

int drained_group(struct drained *drained, const struct drain *drains, size_t count, struct error *error)
{
	struct drained_node *all = calloc(count + 1, sizeof(*all));
	struct drain_group *groups = calloc(count + 1, sizeof(*groups));

	*drained = (struct drained){ .members = all, .member_count = count, .groups = groups };
	if (!all || !groups)
		return error_set(error, "out of memory");
	for (size_t i = 0; i < count; i++) {
		all[i].drain = &drains[i];
		fault_read(&all[i].fault, drains[i].reason.text);
	}
	qsort(all, count, sizeof(*all), compare_members);
	for (size_t i = 0; i < count; i++) {
		if (i == 0 || fault_compare(&all[i - 1].fault, &all[i].fault) != 0)
			groups[drained->group_count++].members = &all[i];
		groups[drained->group_count - 1].count++;
	}
	qsort(groups, drained->group_count, sizeof(*groups), compare_groups);
	for (size_t i = 0; i < drained->group_count; i++)
		if (name_nodes(&groups[i]) < 0)
			return error_set(error, "out of memory");
	return 0;
}

void drained_free(struct drained *drained)
{
	for (size_t i = 0; i < drained->group_count; i++)
		free(drained->groups[i].nodes);
	free(drained->groups);
	free(drained->members);
}

/* The controller's clock may be ahead of ours. */
static int64_t age_in_seconds(const struct drain *drain, time_t now)
{
	return MAX(now - drain->since, 0);
}

static void print_group(const struct drain_group *group, int width, time_t now, const struct painter *painter)
{
	const struct drained_node *first = group->members;

	paint_severity(painter, SEVERITY_FAIL, first->fault.code);
	if (first->fault.switch_name[0]) {
		fputs(" on switch ", painter->out);
		paint_bold(painter, first->fault.switch_name);
	}
	fprintf(painter->out, ": %zu node%s, %s\n", group->count, group->count == 1 ? "" : "s", group->nodes);
	for (size_t i = 0; i < group->count; i++) {
		const struct drain *drain = first[i].drain;

		fprintf(painter->out, "  %-*s  %4s  %s%s\n", width, drain->node,
			wording_age(now - drain->since).text, drain->reason.text,
			drain->has_jobs ? " (jobs still running)" : "");
	}
	fputc('\n', painter->out);
}

void drained_print(const struct drained *drained, time_t now, const struct painter *painter)
{
	size_t count = drained->member_count;
	int width = 0;

	for (size_t i = 0; i < count; i++)
		width = MAX(width, (int)strlen(drained->members[i].drain->node));
	for (size_t i = 0; i < drained->group_count; i++)
		print_group(&drained->groups[i], width, now, painter);
	if (count == 0)
		fputs("No node is drained by ib-check.\n", painter->out);
	else
		fprintf(painter->out,
			"%zu node%s drained by ib-check. For what to do, run \"ib-check explain %s\".\n", count,
			count == 1 ? " is" : "s are", drained->groups->members->fault.code);
}

static void add_drain(struct json_object *item, const struct drained_node *member, time_t now)
{
	const struct drain *drain = member->drain;

	json_out_text(item, "node", drain->node);
	json_out_text(item, "code", member->fault.code);
	json_out_text(item, "port", member->fault.subject);
	json_out_text(item, "switch", member->fault.switch_name);
	json_out_number(item, "switch_port", member->fault.switch_port);
	json_out_number(item, "since", drain->since);
	json_out_count(item, "age", age_in_seconds(drain, now));
	json_out_flag(item, "has_jobs", drain->has_jobs);
	json_out_flag(item, "resume_by_hand", drain->reason.resume != RESUME_WHEN_CLEAN);
	json_out_text(item, "reason", drain->reason.text);
}

void drained_print_json(const struct drained *drained, time_t now, FILE *out)
{
	struct json_object *root = json_out_start();
	struct json_object *groups = json_out_array(root, "groups"), *drains = json_out_array(root, "drains");

	for (size_t i = 0; i < drained->group_count; i++) {
		const struct drain_group *group = &drained->groups[i];
		struct json_object *item = json_out_item(groups);

		json_out_text(item, "code", group->members->fault.code);
		json_out_text(item, "switch", group->members->fault.switch_name);
		json_out_number(item, "count", (int64_t)group->count);
		json_out_text(item, "nodes", group->nodes);
		for (size_t j = 0; j < group->count; j++)
			add_drain(json_out_item(drains), &group->members[j], now);
	}
	json_out_finish(root, out);
}
