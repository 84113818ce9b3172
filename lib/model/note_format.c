/*
 * [ib-check 2 {VERSION,FIRST,CHECKED,good|bad,WITHHELD,CUT_OFF,INCOMPLETE_BEFORE,OMITTED_FINDINGS}
 *   {finding,SEVERITY,CODE,SUBJECT,SINCE,ENDANGERS_FABRIC,SWITCH,PORT,HOSTS,PCI,FIRMWARE,MESSAGE}...
 *   {link,PORT,SWITCH,PORT,HOSTS} {KIND,CAUSE,COUNT,BEFORE,SPAN,JOB JOB...,DETAIL}... SUM]
 *
 * An event belongs to the link before it. SUM is a hash of the node's name and all before it, so that a note that
 * was cut, edited or copied is not believed. A letter of the syntax that stands in a text is written %XX.
 *
 * [ib-check 1 {SEVERITY,SINCE,WITHHELD,INCOMPLETE_BEFORE,SUMMARY}
 *   {KIND,CAUSE,PORT,COUNT,AFTER,BEFORE,SWITCH,PORT,HOSTS,JOB,JOB,JOB,JOB,DETAIL}... SUM]
 */
#include "model/note_format.h"

#include <inttypes.h>

#include "util/macros.h"

#define SYNTAX "%[]{}"
#define START_LENGTH (sizeof(NOTE_OPENING "2") - 1)
#define END_LENGTH (sizeof(" 01234567]") - 1)
#define LATEST_TIME (INT64_C(1) << 36)

static const char *const severities[] = { "ok", "warn", "unknown", "fail" };
static const char *const configs[] = { "good", "bad" };

static struct phrase sum_of(const char *node, const char *text, size_t length)
{
	struct phrase sum;

	text_format(sum.text, sizeof(sum.text), " %08" PRIx32 "]",
		    text_hash(text_hash(HASH_START, node, strlen(node)), text, length));
	return sum;
}

/* Adds a text, and the letter that ends it. Only an item's last text may have commas. */
static void put_text(char *out, const char *text, char end)
{
	size_t used = strlen(out);

	for (; *text && used + sizeof("%00") < NOTE_SIZE; text++) {
		if (strchr(SYNTAX, *text) || *text == end)
			text_format(out + used, sizeof("%00"), "%%%02X", *text);
		else
			memcpy(out + used, (char[]){ *text, '\0' }, 2);
		used += strlen(out + used);
	}
	text_append(out, NOTE_SIZE, "%c", end);
}

static void put_remote(char *out, const struct remote_port *remote, char end)
{
	put_text(out, remote->name, ',');
	text_append(out, NOTE_SIZE, "%u,%u%c", remote->port, remote->hosts, end);
}

static void put_finding(char *out, const struct node_finding *finding)
{
	text_append(out, NOTE_SIZE, " {finding,%s,%s,", code_verdict_name(finding->severity),
		    code_table[finding->code].name);
	put_text(out, finding->subject, ',');
	text_append(out, NOTE_SIZE, "%" PRId64 ",%d,", finding->since, finding->endangers_fabric);
	put_remote(out, &finding->remote, ',');
	put_text(out, finding->pci, ',');
	put_text(out, finding->firmware, ',');
	put_text(out, finding->message, '}');
}

static void put_event(char *out, const struct link_event *event)
{
	text_append(out, NOTE_SIZE, " {%s,%s,%" PRId64 ",%" PRId64 ",%" PRId64 ",", link_event_kinds[event->kind],
		    link_event_causes[event->cause], event->count, event->before, event->before - event->after);
	for (unsigned i = 0; i < EVENT_JOBS && event->jobs[i]; i++)
		text_append(out, NOTE_SIZE, "%s%" PRIu32, i ? " " : "", event->jobs[i]);
	text_append(out, NOTE_SIZE, ",");
	put_text(out, event->detail, '}');
}

static bool is_same_link(const struct link_event *one, const struct link_event *other)
{
	return strcmp(one->port, other->port) == 0 && strcmp(one->remote.name, other->remote.name) == 0 &&
	       one->remote.port == other->remote.port;
}

/* How much of a note is written: its first findings, and its losses and other events from some place on. */
struct part {
	size_t findings, first_loss, first_other;
};

static bool is_in(const struct node_note *note, struct part part, size_t place)
{
	return place >= (note->events[place].kind == EVENT_LOSS ? part.first_loss : part.first_other);
}

/* Writes the link of that event with all its events, unless a later event has the same link. */
static void put_link(char *out, const struct node_note *note, struct part part, size_t last)
{
	const struct link_event *events = note->events;

	for (size_t i = last + 1; i < note->event_count; i++)
		if (is_in(note, part, i) && is_same_link(&events[i], &events[last]))
			return;
	text_append(out, NOTE_SIZE, " {link,");
	put_text(out, events[last].port, ',');
	put_remote(out, &events[last].remote, '}');
	for (size_t i = 0; i <= last; i++)
		if (is_in(note, part, i) && is_same_link(&events[i], &events[last]))
			put_event(out, &events[i]);
}

/* Returns the length, which is too much once the text fills the buffer. */
static size_t put_part(char *out, const struct node_note *note, struct part part)
{
	int64_t incomplete_before = note->incomplete_before;

	for (size_t i = 0; i < note->event_count; i++)
		if (!is_in(note, part, i))
			incomplete_before = MAX(incomplete_before, note->events[i].before);
	text_copy(out, NOTE_SIZE, NOTE_OPENING "2 {");
	put_text(out, note->stamp.version, ',');
	text_append(out, NOTE_SIZE, "%" PRId64 ",%" PRId64 ",%s,%s,%d,%" PRId64 ",%zu}", note->stamp.first,
		    note->stamp.checked, configs[note->stamp.has_bad_config], why_in_service_names[note->withheld],
		    note->is_cut_off, incomplete_before,
		    note->omitted_findings + note->finding_count - part.findings);
	for (size_t i = 0; i < part.findings; i++)
		put_finding(out, &note->findings[i]);
	for (size_t i = 0; i < note->event_count && strlen(out) + END_LENGTH < NOTE_SIZE; i++)
		if (is_in(note, part, i))
			put_link(out, note, part, i);
	return strlen(out) + END_LENGTH;
}

void node_note_render(const struct node_note *note, const char *node, char text[NOTE_SIZE])
{
	size_t count = note->event_count,
	       findings = MIN(note->finding_count, NOTE_SIZE / sizeof("{finding,ok,acs,...}"));

	while (findings > 1 && put_part(text, note, (struct part){ findings, count, count }) > NOTE_SIZE / 2)
		findings--;
	struct part part = { findings, 0, 0 };

	while (put_part(text, note, part) >= NOTE_SIZE && part.first_loss < count)
		++*(part.first_other < count ? &part.first_other : &part.first_loss);
	text_append(text, NOTE_SIZE, "%s", sum_of(node, text, strlen(text)).text);
}

/* The fields of one item. One that is missing or out of range sets `bad`. */
struct item {
	char *rest;
	bool bad;
};

static char *take(struct item *item, const char *ends)
{
	static char none[1];
	char *field = strsep(&item->rest, ends);

	item->bad |= !field;
	return field ? field : none;
}

static int64_t number_of(struct item *item, const char *digits, int64_t most)
{
	int64_t number = text_number(digits, 10);

	item->bad |= number < 0 || number > most;
	return item->bad ? 0 : number;
}

static int64_t take_number(struct item *item, int64_t most)
{
	return number_of(item, take(item, ","), most);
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

static bool take_tag(struct item *item, const char *tag)
{
	bool has_it = text_after(item->rest, tag);

	item->rest += has_it ? strlen(tag) : 0;
	return has_it;
}

static void take_remote(struct item *item, struct remote_port *remote)
{
	take_text(item, ",", remote->name, sizeof(remote->name));
	remote->port = (unsigned)take_number(item, UINT8_MAX);
	remote->hosts = (unsigned)take_number(item, UINT8_MAX);
}

static void read_head(struct item *item, struct node_note *note)
{
	take_text(item, ",", note->stamp.version, sizeof(note->stamp.version));
	note->stamp.first = take_number(item, LATEST_TIME);
	note->stamp.checked = take_number(item, LATEST_TIME);
	note->stamp.has_bad_config = take_word(item, configs, ARRAY_SIZE(configs));
	note->withheld = take_word(item, why_in_service_names, IN_SERVICE_COUNT);
	note->is_cut_off = take_number(item, 1);
	note->incomplete_before = take_number(item, LATEST_TIME);
	note->omitted_findings = (unsigned)take_number(item, MAX_FINDINGS);
}

static void read_finding(struct item *item, struct node_finding *finding)
{
	finding->severity = SEVERITY_INFO + take_word(item, severities, ARRAY_SIZE(severities));
	int code = code_find(take(item, ","));

	item->bad |= code < 0;
	finding->code = MAX(code, 0);
	take_text(item, ",", finding->subject, sizeof(finding->subject));
	finding->since = take_number(item, LATEST_TIME);
	finding->endangers_fabric = take_number(item, 1);
	take_remote(item, &finding->remote);
	take_text(item, ",", finding->pci, sizeof(finding->pci));
	take_text(item, ",", finding->firmware, sizeof(finding->firmware));
	take_text(item, "", finding->message, sizeof(finding->message));
}

static void read_event(struct item *item, struct link_event *event)
{
	event->kind = take_word(item, link_event_kinds, EVENT_KIND_COUNT);
	event->cause = take_word(item, link_event_causes, CAUSE_COUNT);
	event->count = take_number(item, UINT32_MAX);
	event->before = take_number(item, LATEST_TIME);
	event->after = event->before - take_number(item, event->before);
	char *jobs = take(item, ",");

	for (unsigned i = 0; i < EVENT_JOBS && jobs && *jobs; i++)
		event->jobs[i] = (uint32_t)number_of(item, strsep(&jobs, " "), UINT32_MAX);
	take_text(item, "", event->detail, sizeof(event->detail));
}

static void read_first_head(struct item *item, struct node_note *note)
{
	enum severity severity = SEVERITY_INFO + take_word(item, severities, ARRAY_SIZE(severities));
	int64_t since = take_number(item, LATEST_TIME);
	char summary[SUMMARY_SIZE];

	note->withheld = take_word(item, why_in_service_names, IN_SERVICE_COUNT);
	note->incomplete_before = take_number(item, LATEST_TIME);
	take_text(item, "", summary, sizeof(summary));
	if (!summary[0] || (item->bad |= !ARRAY_ADD(note->findings, note->finding_count)))
		return;
	item->bad = !reason_read_finding(summary, note->findings);
	note->findings->severity = severity;
	note->findings->since = since;
}

static void read_first_event(struct item *item, struct link_event *event)
{
	event->kind = take_word(item, link_event_kinds, EVENT_KIND_COUNT);
	event->cause = take_word(item, link_event_causes, CAUSE_COUNT);
	take_text(item, ",", event->port, sizeof(event->port));
	event->count = take_number(item, UINT32_MAX);
	event->after = take_number(item, LATEST_TIME);
	event->before = take_number(item, LATEST_TIME);
	take_remote(item, &event->remote);
	for (unsigned i = 0; i < EVENT_JOBS; i++)
		event->jobs[i] = (uint32_t)take_number(item, UINT32_MAX);
	take_text(item, "", event->detail, sizeof(event->detail));
	item->bad |= event->after > event->before;
}

/* The events are kept in the order of their times. */
static bool add_event(struct node_note *note, const struct link_event *event)
{
	struct link_event *place = ARRAY_ADD(note->events, note->event_count);

	for (; place && place > note->events && place[-1].before > event->before; place--)
		*place = place[-1];
	if (place)
		*place = *event;
	return place;
}

/* `link` is an event with nothing but what the last link's item gave. */
static void read_item(struct item *item, bool is_first_format, struct link_event *link, struct node_note *note)
{
	struct link_event event = *link;

	if (take_tag(item, "finding,")) {
		if (!(item->bad = !ARRAY_ADD(note->findings, note->finding_count)))
			read_finding(item, &note->findings[note->finding_count - 1]);
	} else if (take_tag(item, "link,")) {
		take_text(item, ",", link->port, sizeof(link->port));
		take_remote(item, &link->remote);
	} else {
		(is_first_format ? read_first_event : read_event)(item, &event);
		item->bad |= !add_event(note, &event);
	}
}

bool note_format_read(const char *text, size_t length, const char *node, struct node_note *note)
{
	bool is_first_format = text_after(text, NOTE_OPENING "1 ");
	struct link_event link = { 0 };
	char items[NOTE_SIZE];

	if (length >= NOTE_SIZE || length <= START_LENGTH + END_LENGTH ||
	    !(is_first_format || text_after(text, NOTE_OPENING "2 ")) ||
	    !text_after(text + length - END_LENGTH, sum_of(node, text, length - END_LENGTH).text))
		return false;
	text_format(items, sizeof(items), "%.*s", (int)(length - START_LENGTH - END_LENGTH), text + START_LENGTH);
	for (char *start = items, *end; *start; start = end + 1) {
		if (!text_after(start, " {") || !(end = strchr(start, '}')))
			return false;
		struct item item = { .rest = start + strlen(" {") };

		*end = '\0';
		if (start == items)
			(is_first_format ? read_first_head : read_head)(&item, note);
		else
			read_item(&item, is_first_format, &link, note);
		if (item.bad)
			return false;
	}
	return true;
}
