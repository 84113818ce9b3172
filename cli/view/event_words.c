#include "cli/view/event_words.h"

#include "cli/view/wording.h"
#include "util/wall_clock.h"

const char *event_words_cause(const struct noted_event *noted)
{
	static const char *const causes[CAUSE_COUNT] = { "", "in a fabric event", "during maintenance" };

	return causes[cluster_view_cause(noted)];
}

void event_words_print(const struct noted_event *noted, const char *more, FILE *out)
{
	const struct link_event *event = noted->event;
	const char *cause = event_words_cause(noted);
	char when[MESSAGE_SIZE], text[EVENT_TEXT_SIZE];

	text_format(when, sizeof(when), "%s%s", wall_clock_between(event->after, event->before).text, more);
	link_event_describe(event, when, text);
	fprintf(out, "%s%s%s", text, cause[0] ? ", " : "", cause);
}

void event_words_print_shared(const struct shared_loss *shared, FILE *out)
{
	size_t count = shared->nodes.count;

	if (shared->switch_name[0])
		fprintf(out, "switch %s: ", shared->switch_name);
	if (shared->switch_hosts >= count)
		fprintf(out, "%zu of its %s", count, wording_count(shared->switch_hosts, "host").text);
	else
		fputs(wording_count(count, "node").text, out);
	fprintf(out, " lost %s %s", count == 1 ? "a link" : "links",
		wall_clock_between(shared->after, shared->before).text);
}

void event_words_add_json(struct json_object *item, const struct noted_event *noted)
{
	const struct link_event *event = noted->event;

	json_out_text(item, "node", noted->node->name);
	json_out_text(item, "port", event->port);
	json_out_text(item, "kind", link_event_kinds[event->kind]);
	json_out_text(item, "cause", link_event_causes[cluster_view_cause(noted)]);
	json_out_count(item, "count", event->count);
	json_out_count(item, "after", event->after);
	json_out_count(item, "before", event->before);
	json_out_text(item, "switch", event->remote.name);
	json_out_number(item, "switch_port", event->remote.port);
	json_out_text(item, "detail", event->detail);
}

void event_words_add_shared_json(struct json_object *item, const struct shared_loss *shared)
{
	json_out_text(item, "cause", link_event_causes[shared->cause]);
	json_out_text(item, "switch", shared->switch_name);
	json_out_count(item, "after", shared->after);
	json_out_count(item, "before", shared->before);
	json_out_count(item, "count", (int64_t)shared->nodes.count);
	json_out_text(item, "nodes", shared->nodes.list);
}
