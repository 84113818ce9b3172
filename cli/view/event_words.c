#include "cli/view/event_words.h"

#include "cli/common/allocated.h"
#include "cli/view/wording.h"
#include "util/wall_clock.h"

/* The cause that the node gave, or what the other nodes' notes show it to be. */
static enum event_cause cause_of(const struct noted_event *noted)
{
	return noted->shared && noted->own_count == 0 ? noted->shared->cause : noted->event->cause;
}

const char *event_words_cause(const struct noted_event *noted)
{
	static const char *const causes[CAUSE_COUNT] = { "", "in a fabric event", "during maintenance" };

	return causes[cause_of(noted)];
}

void event_words_print(const struct noted_event *noted, const char *more, FILE *out)
{
	const struct link_event *event = noted->event;
	const char *cause = event_words_cause(noted);
	char when[MESSAGE_SIZE] = "", text[EVENT_TEXT_SIZE];

	if (more)
		text_format(when, sizeof(when), "%s%s", wall_clock_between(event->after, event->before).text, more);
	link_event_describe(event, when, text);
	fprintf(out, "%s%s%s", text, cause[0] ? ", " : "", cause);
}

void event_words_print_shared(const struct shared_event *shared, FILE *out)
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

void event_words_print_episode(const struct episode *episode, FILE *out)
{
	static const char *const kinds[EPISODE_KIND_COUNT] = { "failed", "was drained", "passed verify",
							       "failed verify" };
	static const char *const whys[IN_SERVICE_COUNT] = {
		[IN_SERVICE_OBSERVE] = "; it would have been drained, but for Action=observe",
		[IN_SERVICE_MAX_DRAINED] = "; it would have been drained, but for MaxDrained",
		[IN_SERVICE_MAINTENANCE] = "; it was under a MAINT reservation",
	};
	const struct node_finding *finding = &episode->finding;

	fputs(kinds[episode->kind], out);
	if (episode->repeats)
		fprintf(out, " %u times until %s", episode->repeats + 1, wording_date(episode->until).text);
	if (episode->kind == EPISODE_TEST_PASSED)
		return;
	fprintf(out, " for %s", code_table[finding->code].name);
	if (finding->message[0])
		fprintf(out, ": %s %s", verdict_subject(finding->subject), finding->message);
	else if (finding->subject[0])
		fprintf(out, " on %s", finding->subject);
	if (whys[episode->why_in_service])
		fputs(whys[episode->why_in_service], out);
}

void event_words_add_episode_json(struct json_object *item, const char *node, const struct episode *episode)
{
	const struct node_finding *finding = &episode->finding;

	json_out_text(item, "node", node);
	json_out_text(item, "kind", episode_kinds[episode->kind]);
	json_out_text(item, "code", episode->kind == EPISODE_TEST_PASSED ? NULL : code_table[finding->code].name);
	json_out_text(item, "port", finding->subject);
	json_out_text(item, "message", finding->message);
	json_out_count(item, "from", episode->from);
	json_out_number(item, "until", episode->until);
	json_out_text(item, "why", episode->why_in_service ? why_in_service_names[episode->why_in_service] : NULL);
	json_out_flag(item, "resume_by_hand", episode->waits_for_admin);
	json_out_text(item, "end", episode_ends[episode->end]);
	json_out_count(item, "count", (int64_t)episode->repeats + 1);
}

void event_words_add_json(struct json_object *item, const struct noted_event *noted)
{
	const struct link_event *event = noted->event;

	json_out_text(item, "node", noted->node->name);
	json_out_text(item, "port", event->port);
	json_out_text(item, "kind", link_event_kinds[event->kind]);
	json_out_text(item, "cause", link_event_causes[cause_of(noted)]);
	json_out_count(item, "count", event->count);
	json_out_count(item, "after", event->after);
	json_out_count(item, "before", event->before);
	json_out_text(item, "switch", event->remote.name);
	json_out_number(item, "switch_port", event->remote.port);
	json_out_text(item, "detail", event->detail);
}

void event_words_add_shared_json(struct json_object *item, const struct shared_event *shared)
{
	json_out_text(item, "cause", link_event_causes[shared->cause]);
	json_out_text(item, "switch", shared->switch_name);
	json_out_count(item, "after", shared->after);
	json_out_count(item, "before", shared->before);
	json_out_count(item, "count", (int64_t)shared->nodes.count);
	json_out_text(item, "nodes", shared->nodes.list);
}

static int compare_by_total(const void *one, const void *other)
{
	const struct link_tally *a = one, *b = other;

	return a->total != b->total ? COMPARE(b->total, a->total) : COMPARE(b->latest, a->latest);
}

/* Counts the event for its port among a node's tallies, which end with an empty one. Returns whether it is new. */
static bool add_event(struct link_tally *link, const struct noted_event *noted)
{
	int64_t times = link_event_is_burst(noted->event) ? 1 : MAX(noted->own_count, 1);

	while (link->latest && strcmp(link->latest->event->port, noted->event->port) != 0)
		link++;
	link->latest = link->latest ? MAX(link->latest, noted) : noted;
	link->counts[noted->event->kind] += times;
	link->total += times;
	return link->total == times;
}

struct link_tally *link_tally_rank(const struct cluster_view *view, size_t *count)
{
	struct link_tally *links = allocated(calloc(view->event_count + 1, sizeof(*links)));

	*count = 0;
	for_each_node(node, view->notes) {
		for (size_t i = 0, first = *count; i < node->note.event_count; i++) {
			const struct noted_event *noted = cluster_view_event(view, node, i);

			if (noted && link_event_hurts(noted->event) && cluster_view_has_own_event(view, noted))
				*count += add_event(&links[first], noted);
		}
	}
	ARRAY_SORT(links, *count, compare_by_total);
	return links;
}

void link_tally_print(const struct link_tally *link, FILE *out)
{
	const struct link_event *event = link->latest->event;

	fprintf(out, "  %s: ", link->latest->node->name);
	if (link->total == 1) {
		event_words_print(link->latest, "", out);
		fputc('\n', out);
		return;
	}
	fprintf(out, "%s had ", event->port);
	for (int kind = 0; kind < EVENT_KIND_COUNT; kind++)
		if (link->counts[kind])
			fprintf(out, "%s, ",
				wording_count((size_t)link->counts[kind], link_event_nouns[kind]).text);
	fprintf(out, "the latest %s", wall_clock_between(event->after, event->before).text);
	if (event->remote.port)
		fprintf(out, " (switch %s port %u)", event->remote.name, event->remote.port);
	fputc('\n', out);
}
