/*
 * [ib-check 2 {VERSION,FIRST,CHECKED,good|bad,WHY_IN_SERVICE,CUT_OFF,INCOMPLETE_BEFORE,OMITTED_FINDINGS,
 *              ACTION,CONFIG,RESUME_AFTER,RETURNS_AT}
 *   {finding,SEVERITY,CODE,SUBJECT,SINCE,ENDANGERS_FABRIC,SWITCH,PORT,HOSTS,PCI,FIRMWARE,MESSAGE}...
 *   {link,PORT,SWITCH,PORT,HOSTS,EPISODE,CODE,FROM,UNTIL,WHY_IN_SERVICE,BY_HAND,END,REPEATS,PCI,FIRMWARE,MESSAGE}...
 *   {link,PORT,SWITCH,PORT,HOSTS} {KIND,CAUSE,COUNT,BEFORE,SPAN,JOB JOB...,DETAIL}... SUM]
 *
 * An event belongs to the link before it. SUM is a hash of the node's name and all before it, so that a note that
 * was cut, edited or copied is not believed. Brackets, braces and % in a text are written %XX.
 *
 * Release 0.2.0 refuses an item that it does not know, but passes over further fields. So it ignores the stamp's
 * last four fields, and an episode is written as a link, which it takes for one without events.
 *
 * Release 0.1.0 wrote this format, which is still read:
 * [ib-check 1 {SEVERITY,SINCE,WHY_IN_SERVICE,INCOMPLETE_BEFORE,SUMMARY}
 *   {KIND,CAUSE,PORT,COUNT,AFTER,BEFORE,SWITCH,PORT,HOSTS,JOB,JOB,JOB,JOB,DETAIL}... SUM]
 */
#include "model/node_note.h"

#include <inttypes.h>

#define SYNTAX "%[]{}"
#define START_LENGTH (sizeof(NOTE_OPENING "2") - 1)
#define END_LENGTH (sizeof(" 01234567]") - 1)
#define LATEST_TIME (INT64_C(1) << 36)

/* Of the episodes that have ended, so many of the latest keep their finding's details. */
#define DETAILED_EPISODES 3

const char *const node_note_actions[ACTION_COUNT] = { "", "drain", "observe" };
static const char *const severities[] = { "ok", "warn", "unknown", "fail" };
static const char *const configs[] = { "good", "bad" };

static struct phrase sum_of(const char *node, const char *text, size_t length)
{
	return text_phrase(" %08" PRIx32 "]", text_hash(text_hash(HASH_START, node, strlen(node)), text, length));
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

static void put_episode(char *out, const struct episode *episode, bool has_details)
{
	const struct node_finding *finding = &episode->finding;

	text_append(out, NOTE_SIZE, " {link,");
	put_text(out, finding->subject, ',');
	put_remote(out, &finding->remote, ',');
	text_append(out, NOTE_SIZE, "%s,%s,%" PRId64 ",%" PRId64 ",%s,%d,%s,%u,", episode_kinds[episode->kind],
		    code_table[finding->code].name, episode->from, episode->until,
		    why_in_service_names[episode->why_in_service], episode->waits_for_admin,
		    episode_ends[episode->end], episode->repeats);
	put_text(out, has_details ? finding->pci : "", ',');
	put_text(out, has_details ? finding->firmware : "", ',');
	put_text(out, has_details ? finding->message : "", '}');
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

/* How much of a note is written: its first findings, and its latest episodes, losses and other events. */
struct part {
	size_t findings, first_episode, first_loss, first_other;
};

static bool is_in(const struct node_note *note, struct part part, size_t place)
{
	return place >= (note->events[place].kind == EVENT_LOSS ? part.first_loss : part.first_other);
}

/* Writes the link of event `last` and all its events, unless that link has a later one. */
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

/* Writes that much of the note. Returns the length with the sum: NOTE_SIZE or more if it does not fit. */
static size_t put_part(char *out, const struct node_note *note, struct part part)
{
	int64_t incomplete_before = note->incomplete_before;

	for (size_t i = 0; i < note->event_count; i++)
		if (!is_in(note, part, i))
			incomplete_before = MAX(incomplete_before, note->events[i].before);
	for_each_in(episode, note->episodes.items, part.first_episode)
		incomplete_before = MAX(incomplete_before, episode->until);
	text_copy(out, NOTE_SIZE, NOTE_OPENING "2 {");
	put_text(out, note->stamp.version, ',');
	text_append(out, NOTE_SIZE, "%" PRId64 ",%" PRId64 ",%s,%s,%d,%" PRId64 ",%zu,", note->stamp.first,
		    note->stamp.checked, configs[note->stamp.has_bad_config],
		    why_in_service_names[note->why_in_service], note->is_cut_off, incomplete_before,
		    note->omitted_findings + note->finding_count - part.findings);
	text_append(out, NOTE_SIZE, "%s,%" PRIu32 ",%" PRId64 ",%" PRId64 "}",
		    node_note_actions[note->stamp.action], note->stamp.config, note->stamp.resume_after,
		    note->returns_at);
	for (size_t i = 0; i < part.findings; i++)
		put_finding(out, &note->findings[i]);
	for (size_t i = 0; i < note->episodes.count; i++) {
		const struct episode *episode = &note->episodes.items[i];

		if (i >= part.first_episode || !episode->until)
			put_episode(out, episode, !episode->until || i + DETAILED_EPISODES >= note->episodes.count);
	}
	for (size_t i = 0; i < note->event_count && strlen(out) + END_LENGTH < NOTE_SIZE; i++)
		if (is_in(note, part, i))
			put_link(out, note, part, i);
	return strlen(out) + END_LENGTH;
}

/* Findings may take half of the room, and findings with episodes two thirds. Events get the rest. */
void node_note_render(const struct node_note *note, const char *node, char text[NOTE_SIZE])
{
	size_t count = note->event_count, episodes = note->episodes.count;
	struct part part = { MIN(note->finding_count, NOTE_SIZE / sizeof("{finding,ok,acs,...}")), episodes, count,
			     count };

	while (part.findings > 1 && put_part(text, note, part) > NOTE_SIZE / 2)
		part.findings--;
	part.first_episode = 0;
	while (part.first_episode < episodes && put_part(text, note, part) > NOTE_SIZE * 2 / 3)
		part.first_episode++;
	part.first_loss = part.first_other = 0;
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
	note->why_in_service = take_word(item, why_in_service_names, IN_SERVICE_COUNT);
	note->is_cut_off = take_number(item, 1);
	note->incomplete_before = take_number(item, LATEST_TIME);
	note->omitted_findings = (unsigned)take_number(item, MAX_FINDINGS);
	if (!item->rest)
		return;
	note->stamp.action = take_word(item, node_note_actions, ACTION_COUNT);
	note->stamp.config = (uint32_t)take_number(item, UINT32_MAX);
	note->stamp.resume_after = take_number(item, LATEST_TIME);
	note->returns_at = take_number(item, LATEST_TIME);
}

static enum code take_code(struct item *item)
{
	int code = code_find(take(item, ","));

	item->bad |= code < 0;
	return MAX(code, 0);
}

static void take_details(struct item *item, struct node_finding *finding)
{
	take_text(item, ",", finding->pci, sizeof(finding->pci));
	take_text(item, ",", finding->firmware, sizeof(finding->firmware));
	take_text(item, "", finding->message, sizeof(finding->message));
}

static void read_finding(struct item *item, struct node_finding *finding)
{
	finding->severity = SEVERITY_INFO + take_word(item, severities, ARRAY_SIZE(severities));
	finding->code = take_code(item);
	take_text(item, ",", finding->subject, sizeof(finding->subject));
	finding->since = take_number(item, LATEST_TIME);
	finding->endangers_fabric = take_number(item, 1);
	take_remote(item, &finding->remote);
	take_details(item, finding);
}

static void read_episode(struct item *item, const struct link_event *link, struct episodes *episodes)
{
	struct episode episode = { .finding = { .severity = SEVERITY_FAIL, .remote = link->remote } };

	text_copy(episode.finding.subject, sizeof(episode.finding.subject), link->port);
	episode.kind = take_word(item, episode_kinds, EPISODE_KIND_COUNT);
	episode.finding.code = take_code(item);
	episode.from = take_number(item, LATEST_TIME);
	episode.until = take_number(item, LATEST_TIME);
	episode.why_in_service = take_word(item, why_in_service_names, IN_SERVICE_COUNT);
	episode.waits_for_admin = take_number(item, 1);
	episode.end = take_word(item, episode_ends, END_COUNT);
	episode.repeats = (unsigned)take_number(item, INT32_MAX);
	take_details(item, &episode.finding);
	item->bad |= episode.until ? episode.until < episode.from : episodes_current(episodes) != NULL;
	episodes_add(episodes, &episode);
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

	note->why_in_service = take_word(item, why_in_service_names, IN_SERVICE_COUNT);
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

/* `link` has the port and the switch of the last {link} item, which the events after it share. */
static void read_item(struct item *item, bool is_first_format, struct link_event *link, struct node_note *note)
{
	struct link_event event = *link;

	if (take_tag(item, "finding,")) {
		if (!(item->bad = !ARRAY_ADD(note->findings, note->finding_count)))
			read_finding(item, &note->findings[note->finding_count - 1]);
	} else if (take_tag(item, "link,")) {
		take_text(item, ",", link->port, sizeof(link->port));
		take_remote(item, &link->remote);
		if (item->rest)
			read_episode(item, link, &note->episodes);
	} else {
		(is_first_format ? read_first_event : read_event)(item, &event);
		item->bad |= !add_event(note, &event);
	}
}

bool node_note_read(const char *text, size_t length, const char *node, struct node_note *note)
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

void node_note_clear(struct node_note *note)
{
	free(note->findings);
	free(note->events);
	free(note->episodes.items);
	*note = (struct node_note){ 0 };
}

enum severity node_note_severity(const struct node_note *note)
{
	return note->finding_count ? note->findings->severity : SEVERITY_INFO;
}

enum severity node_note_severity_of(const struct node_note *note, enum code code)
{
	for_each_in(finding, note->findings, note->finding_count)
		if (finding->code == code)
			return finding->severity;
	return SEVERITY_OFF;
}

bool node_note_is_fresh(const struct node_note *note, int64_t unix_time)
{
	return note->stamp.checked && unix_time - note->stamp.checked <= STAMP_LIFE / SECOND;
}
