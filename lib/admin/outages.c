#include "admin/outages.h"

#include <stdlib.h>
#include <string.h>

#include "admin/fold.h"
#include "report/json_out.h"
#include "util/macros.h"

#define SWITCH_WORD "; switch "
#define PORT_WORD " port "

/* A switch's name has no semicolon but may have any other text, so its port is found from the end. */
static void read_switch(struct casualty *casualty, const char *reason)
{
	const char *start = strstr(reason, SWITCH_WORD);
	char *name = casualty->switch_name, *port = NULL;

	if (!start)
		return;
	start += strlen(SWITCH_WORD);
	text_format(name, sizeof(casualty->switch_name), "%.*s", (int)strcspn(start, ";"), start);
	for (char *found = name; (found = strstr(found, PORT_WORD)); found++)
		port = found;
	if (port)
		casualty->switch_port = strtol(port + strlen(PORT_WORD), NULL, 10);
	*(port ? port : name) = '\0';
}

static void read_casualty(struct casualty *casualty, const struct drain *drain)
{
	const char *code = strchr(drain->reason.text, ':') + 1, *subject = code + strcspn(code, " ");

	subject += strspn(subject, " ");
	casualty->drain = drain;
	text_format(casualty->code, NAME_SIZE, "%.*s", (int)strcspn(code, " "), code);
	if (!text_after(subject, "node "))
		text_format(casualty->subject, NAME_SIZE, "%.*s", (int)strcspn(subject, " "), subject);
	read_switch(casualty, drain->reason.text);
}

static int compare_faults(const struct casualty *a, const struct casualty *b)
{
	int order = a->drain->reason.code - b->drain->reason.code;

	order = order ? order : strcmp(a->code, b->code);
	return order ? order : strverscmp(a->switch_name, b->switch_name);
}

static int compare_casualties(const void *one, const void *other)
{
	const struct casualty *a = one, *b = other;
	int order = compare_faults(a, b);

	return order ? order : strverscmp(a->drain->node, b->drain->node);
}

static int compare_groups(const void *one, const void *other)
{
	const struct outage *a = one, *b = other;

	if (a->count != b->count)
		return a->count > b->count ? -1 : 1;
	return compare_faults(a->casualties, b->casualties);
}

static int name_nodes(struct outage *group)
{
	const char **names = calloc(group->count + 1, sizeof(*names));

	for (size_t i = 0; names && i < group->count; i++)
		names[i] = group->casualties[i].drain->node;
	group->nodes = names ? fold_names(names, group->count) : NULL;
	free(names);
	return group->nodes ? 0 : -1;
}

int outages_group(struct outages *outages, const struct drain *drains, size_t count, struct error *error)
{
	struct casualty *all = calloc(count + 1, sizeof(*all));
	struct outage *groups = calloc(count + 1, sizeof(*groups));

	*outages = (struct outages){ .casualties = all, .casualty_count = count, .groups = groups };
	if (!all || !groups)
		return error_set(error, "out of memory");
	for (size_t i = 0; i < count; i++)
		read_casualty(&all[i], &drains[i]);
	qsort(all, count, sizeof(*all), compare_casualties);
	for (size_t i = 0; i < count; i++) {
		if (i == 0 || compare_faults(&all[i - 1], &all[i]) != 0)
			groups[outages->group_count++].casualties = &all[i];
		groups[outages->group_count - 1].count++;
	}
	qsort(groups, outages->group_count, sizeof(*groups), compare_groups);
	for (size_t i = 0; i < outages->group_count; i++)
		if (name_nodes(&groups[i]) < 0)
			return error_set(error, "out of memory");
	return 0;
}

void outages_free(struct outages *outages)
{
	for (size_t i = 0; i < outages->group_count; i++)
		free(outages->groups[i].nodes);
	free(outages->groups);
	free(outages->casualties);
}

/* The controller's clock may be ahead of ours. */
static int64_t age_in_seconds(const struct drain *drain, time_t now)
{
	return MAX(now - drain->since, 0);
}

static void print_group(const struct outage *group, int width, time_t now, const struct painter *painter)
{
	const struct casualty *first = group->casualties;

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

void outages_print(const struct outages *outages, time_t now, const struct painter *painter)
{
	size_t count = outages->casualty_count;
	int width = 0;

	for (size_t i = 0; i < count; i++)
		width = MAX(width, (int)strlen(outages->casualties[i].drain->node));
	for (size_t i = 0; i < outages->group_count; i++)
		print_group(&outages->groups[i], width, now, painter);
	if (count == 0)
		fputs("No node is drained by ib-check.\n", painter->out);
	else
		fprintf(painter->out,
			"%zu node%s drained by ib-check. For what to do, run \"ib-check explain %s\".\n", count,
			count == 1 ? " is" : "s are", outages->groups->casualties->code);
}

static void add_drain(struct json_object *item, const struct casualty *casualty, time_t now)
{
	const struct drain *drain = casualty->drain;

	json_out_text(item, "node", drain->node);
	json_out_text(item, "code", casualty->code);
	json_out_text(item, "port", casualty->subject);
	json_out_text(item, "switch", casualty->switch_name);
	json_out_number(item, "switch_port", casualty->switch_port);
	json_out_number(item, "since", drain->since);
	json_out_count(item, "age", age_in_seconds(drain, now));
	json_out_flag(item, "has_jobs", drain->has_jobs);
	json_out_flag(item, "resume_by_hand", drain->reason.lift != LIFT_WHEN_MENDED);
	json_out_text(item, "reason", drain->reason.text);
}

void outages_print_json(const struct outages *outages, time_t now, FILE *out)
{
	struct json_object *root = json_out_start();
	struct json_object *groups = json_out_array(root, "groups"), *drains = json_out_array(root, "drains");

	for (size_t i = 0; i < outages->group_count; i++) {
		const struct outage *group = &outages->groups[i];
		struct json_object *item = json_out_item(groups);

		json_out_text(item, "code", group->casualties->code);
		json_out_text(item, "switch", group->casualties->switch_name);
		json_out_number(item, "count", (int64_t)group->count);
		json_out_text(item, "nodes", group->nodes);
		for (size_t j = 0; j < group->count; j++)
			add_drain(json_out_item(drains), &group->casualties[j], now);
	}
	json_out_finish(root, out);
}
