/*
 * [ib-check 1 {SEVERITY,SINCE,WITHHELD,INCOMPLETE_BEFORE,SUMMARY}
 * {KIND,CAUSE,PORT,COUNT,AFTER,BEFORE,SWITCH,PORT,HOSTS,JOB,JOB,JOB,JOB,DETAIL}... SUM]
 *
 * SUM is a hash of the node's name and all before it, so that a note that was cut, edited or copied is not
 * believed. A letter of the syntax that stands in a text is written %XX.
 */
#include "model/node_note.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/macros.h"

#define OPENING "[ib-check "
#define VERSION "1"
#define SYNTAX "%[]{}"
#define SUM_LENGTH 8
#define END_SIZE (SUM_LENGTH + sizeof(" ]"))
#define LATEST_TIME (INT64_C(1) << 36)

static const char *const severities[] = { "ok", "warn", "unknown", "fail" };

/* Finds a note of any version. One that was left open ends nowhere, and so counts as another's text. */
static const char *find(const char *comment, size_t *length)
{
	for (const char *note = comment; note && (note = strstr(note, OPENING)); note++) {
		const char *version = note + strlen(OPENING);

		*length = strcspn(note + 1, "[]") + 2;
		if (*version >= '0' && *version <= '9' && note[*length - 1] == ']')
			return note;
	}
	return NULL;
}

static struct phrase sum_of(const char *node, const char *text, size_t length)
{
	struct phrase sum;

	text_format(sum.text, sizeof(sum.text), " %08" PRIx32 "]",
		    text_hash(text_hash(HASH_START, node, strlen(node)), text, length));
	return sum;
}

/* Adds a text of at most `most` letters, and the letter that ends it. Only an item's last text may have commas. */
static void put_text(char *out, const char *text, size_t most, char end)
{
	size_t limit = MIN(strlen(out) + most, NOTE_SIZE);

	for (; *text && strlen(out) + strlen("%00") < limit; text++)
		text_append(out, NOTE_SIZE, strchr(SYNTAX, *text) || *text == end ? "%%%02X" : "%c", *text);
	text_append(out, NOTE_SIZE, "%c", end);
}

static void put_event(char *out, const struct link_event *event)
{
	text_append(out, NOTE_SIZE, " {%s,%s,", link_event_kinds[event->kind], link_event_causes[event->cause]);
	put_text(out, event->port, NOTE_SIZE, ',');
	text_append(out, NOTE_SIZE, "%" PRId64 ",%" PRId64 ",%" PRId64 ",", event->count, event->after,
		    event->before);
	put_text(out, event->remote.name, NOTE_SIZE, ',');
	text_append(out, NOTE_SIZE, "%u,%u,", event->remote.port, event->remote.hosts);
	for (unsigned i = 0; i < EVENT_JOBS; i++)
		text_append(out, NOTE_SIZE, "%" PRIu32 ",", event->jobs[i]);
	put_text(out, event->detail, NOTE_SIZE, '}');
}

void node_note_render(const struct node_note *note, const char *node, char text[NOTE_SIZE])
{
	int64_t incomplete_before = note->incomplete_before;

	text[0] = '\0';
	if (note->severity <= SEVERITY_NOTE && note->event_count == 0)
		return;
	for (unsigned first = 0;; first++) {
		text_format(text, NOTE_SIZE, OPENING VERSION " {%s,%" PRId64 ",%s,%" PRId64 ",",
			    code_verdict_name(note->severity), note->since, drain_withheld_names[note->withheld],
			    incomplete_before);
		put_text(text, note->summary, NOTE_SIZE / 2, '}');
		for (unsigned i = first; i < note->event_count; i++)
			put_event(text, &note->events[i]);
		if (strlen(text) + END_SIZE <= NOTE_SIZE || first == note->event_count)
			break;
		incomplete_before = MAX(incomplete_before, note->events[first].before);
	}
	text_append(text, NOTE_SIZE, "%s", sum_of(node, text, strlen(text)).text);
}

/* The fields of one item. One that is missing or out of range sets `bad`. */
struct item {
	char *rest;
	bool bad;
};

static const char *take(struct item *item, const char *ends)
{
	const char *field = strsep(&item->rest, ends);

	item->bad |= !field;
	return field ? field : "";
}

static int64_t take_number(struct item *item, int64_t most)
{
	int64_t number = text_number(take(item, ","), 10);

	item->bad |= number < 0 || number > most;
	return item->bad ? 0 : number;
}

static unsigned take_word(struct item *item, const char *const words[], size_t count)
{
	const char *word = take(item, ",");

	for (unsigned i = 0; i < count; i++)
		if (strcmp(word, words[i]) == 0)
			return i;
	item->bad = true;
	return 0;
}

static void take_text(struct item *item, const char *ends, char *text, size_t size)
{
	size_t used = 0;

	for (const char *from = take(item, ends); *from && !item->bad; from++) {
		int64_t letter = (unsigned char)*from;

		if (letter == '%' && from[1] && from[2]) {
			letter = text_number((char[]){ from[1], from[2], '\0' }, 16);
			from += 2;
		}
		item->bad = letter < ' ' || letter > '~' || used + 1 == size;
		if (!item->bad)
			text[used++] = (char)letter;
	}
	text[used] = '\0';
}

static bool read_finding(struct item item, struct node_note *note)
{
	note->severity = SEVERITY_NOTE + take_word(&item, severities, ARRAY_SIZE(severities));
	note->since = take_number(&item, LATEST_TIME);
	note->withheld = take_word(&item, drain_withheld_names, WITHHELD_COUNT);
	note->incomplete_before = take_number(&item, LATEST_TIME);
	take_text(&item, "", note->summary, sizeof(note->summary));
	return !item.bad;
}

static bool read_event(struct item item, struct link_event *event)
{
	event->kind = take_word(&item, link_event_kinds, EVENT_KIND_COUNT);
	event->cause = take_word(&item, link_event_causes, CAUSE_COUNT);
	take_text(&item, ",", event->port, sizeof(event->port));
	event->count = take_number(&item, UINT32_MAX);
	event->after = take_number(&item, LATEST_TIME);
	event->before = take_number(&item, LATEST_TIME);
	take_text(&item, ",", event->remote.name, sizeof(event->remote.name));
	event->remote.port = (unsigned)take_number(&item, UINT8_MAX);
	event->remote.hosts = (unsigned)take_number(&item, UINT8_MAX);
	for (unsigned i = 0; i < EVENT_JOBS; i++)
		event->jobs[i] = (uint32_t)take_number(&item, UINT32_MAX);
	take_text(&item, "", event->detail, sizeof(event->detail));
	return !item.bad && event->after <= event->before;
}

static bool read_items(char *items, struct node_note *note)
{
	for (unsigned count = 0; *items || count == 0; count++) {
		char *end = strchr(items, '}');

		if (!text_after(items, " {") || !end || count > NOTE_MAX_EVENTS)
			return false;
		struct item item = { .rest = items + strlen(" {") };

		*end = '\0';
		if (count == 0 ? !read_finding(item, note) : !read_event(item, &note->events[note->event_count++]))
			return false;
		items = end + 1;
	}
	return true;
}

enum note_status node_note_parse(const char *comment, const char *node, struct node_note *note)
{
	const size_t start = strlen(OPENING VERSION), end = END_SIZE - 1;
	char items[NOTE_SIZE];
	size_t length = 0;
	const char *text = find(comment, &length);

	note->event_count = 0;
	if (text && length < NOTE_SIZE && length > start + end && text_after(text, OPENING VERSION) &&
	    text_after(text + length - end, sum_of(node, text, length - end).text)) {
		text_format(items, sizeof(items), "%.*s", (int)(length - start - end), text + start);
		if (read_items(items, note))
			return NOTE_READ;
	}
	*note = (struct node_note){ .severity = SEVERITY_NOTE };
	return text || (comment && strstr(comment, OPENING VERSION " {")) ? NOTE_UNREADABLE : NOTE_ABSENT;
}

/* A note is added after a blank of its own, which goes again with it. */
char *node_note_replace(const char *comment, const char *text)
{
	size_t length = 0;
	const char *old = find(comment = comment ? comment : "", &length);
	size_t head = old ? (size_t)(old - comment) : strlen(comment);
	const char *tail = old ? old + length : "";
	char *result;

	if (old && head > 0 && old[-1] == ' ' && !text[0])
		head--;
	return asprintf(&result, "%.*s%s%s%s", (int)head, comment, !old && head > 0 && text[0] ? " " : "", text,
			tail) < 0
		       ? NULL
		       : result;
}

size_t node_note_finding_length(const struct node_note *note)
{
	const char *blank = strchr(note->summary, ' ');

	return (size_t)((blank ? strchrnul(blank + 1, ' ') : strchr(note->summary, '\0')) - note->summary);
}
