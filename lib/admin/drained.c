#include "admin/drained.h"

#include <stdlib.h>
#include <string.h>

#include "admin/node_list.h"
#include "report/json_out.h"
#include "util/macros.h"

#define SWITCH_WORD "; switch "
#define PORT_WORD " port "

/* A switch's name has no semicolon but may have any other text, so its port is found from the end. */
static void read_switch(struct drained_node *member, const char *reason)
{
	const char *start = strstr(reason, SWITCH_WORD);
	char *name = member->switch_name, *port = NULL;

	if (!start)
		return;
	start += strlen(SWITCH_WORD);
	text_format(name, sizeof(member->switch_name), "%.*s", (int)strcspn(start, ";"), start);
	for (char *found = name; (found = strstr(found, PORT_WORD)); found++)
		port = found;
	if (port)
		member->switch_port = strtol(port + strlen(PORT_WORD), NULL, 10);
	*(port ? port : name) = '\0';
}

static void read_node(struct drained_node *member, const struct drain *drain)
{
	const char *code = strchr(drain->reason.text, ':') + 1, *subject = code + strcspn(code, " ");

	subject += strspn(subject, " ");
	member->drain = drain;
	text_format(member->code, NAME_SIZE, "%.*s", (int)strcspn(code, " "), code);
	if (!text_after(subject, "node "))
		text_format(member->subject, NAME_SIZE, "%.*s", (int)strcspn(subject, " "), subject);
	read_switch(member, drain->reason.text);
}

static int compare_faults(const struct drained_node *a, const struct drained_node *b)
{
	int order = a->drain->reason.code - b->drain->reason.code;

	order = order ? order : strcmp(a->code, b->code);
	return order ? order : strverscmp(a->switch_name, b->switch_name);
}

static int compare_members(const void *one, const void *other)
{
	const struct drained_node *a = one, *b = other;
	int order = compare_faults(a, b);

	return order ? order : strverscmp(a->drain->node, b->drain->node);
}

static int compare_groups(const void *one, const void *other)
{
	const struct drain_group *a = one, *b = other;

	if (a->count != b->count)
		return a->count > b->count ? -1 : 1;
	return compare_faults(a->members, b->members);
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
	for (size_t i = 0; i < count; i++)
		read_node(&all[i], &drains[i]);
	qsort(all, count, sizeof(*all), compare_members);
	for (size_t i = 0; i < count; i++) {
		if (i == 0 || compare_faults(&all[i - 1], &all[i]) != 0)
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

	paint_severity(painter, SEVERITY_FAIL, first->code);
	if (first->switch_name[0]) {
		fputs(" on switch ", painter->out);
		paint_bold(painter, first->switch_name);
	}
	fprintf(painter->out, ": %zu node%s, %s\n", group->count, group->count == 1 ? "" : "s", group->nodes);
	for (size_t i = 0; i < group->count; i++) {
		const struct drain *drain = first[i].drain;
		int64_t age = age_in_seconds(drain, now) * SECOND;

		fprintf(painter->out, "  %-*s  %4s  %s%s\n", width, drain->node, age ? text_span(age).text : "0s",
			drain->reason.text, drain->has_jobs ? " (jobs still running)" : "");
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
			count == 1 ? " is" : "s are", drained->groups->members->code);
}

static void add_drain(struct json_object *item, const struct drained_node *member, time_t now)
{
	const struct drain *drain = member->drain;

	json_out_text(item, "node", drain->node);
	json_out_text(item, "code", member->code);
	json_out_text(item, "port", member->subject);
	json_out_text(item, "switch", member->switch_name);
	json_out_number(item, "switch_port", member->switch_port);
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

		json_out_text(item, "code", group->members->code);
		json_out_text(item, "switch", group->members->switch_name);
		json_out_number(item, "count", (int64_t)group->count);
		json_out_text(item, "nodes", group->nodes);
		for (size_t j = 0; j < group->count; j++)
			add_drain(json_out_item(drains), &group->members[j], now);
	}
	json_out_finish(root, out);
}
