#include "policy/comment.h"

#include <stdlib.h>
#include <string.h>

#include "util/macros.h"

#define OPENING "[ib-check: "
#define BLANKS " \t\r\n"
#define LEAST_ROOM 160 /* for a note that is cut short, but still has its count, code and port */

/* What stands before the node's name. */
static const char *const leads[JOB_NOTE_OBJECTION + OBJECTION_COUNT] = {
	[JOB_NOTE_EVENT] = "",
	[JOB_NOTE_MOVED] = "moved off ",
	[JOB_NOTE_RESTARTED] = "restarted after a fault on ",
	[JOB_NOTE_ENDED] = "ended on ",
	[JOB_NOTE_REFUSED] = "refused on ",
	[JOB_NOTE_FAILURE] = "link failure on ",
	[JOB_NOTE_OBJECTION + OBJECTION_NEW_FAULT] = "new fault on ",
	[JOB_NOTE_OBJECTION + OBJECTION_LASTING_FAULT] = "lasting fault on ",
	[JOB_NOTE_OBJECTION + OBJECTION_PAST_FAULT] = "past fault on ",
	[JOB_NOTE_OBJECTION + OBJECTION_DRAINED] = "drained ",
	[JOB_NOTE_OBJECTION + OBJECTION_CUT_OFF] = "no port on ",
	[JOB_NOTE_OBJECTION + OBJECTION_STILL_CUT_OFF] = "still no port on ",
};

struct job_note comment_note(enum job_note_kind kind, const char *node, unsigned restarts, const char *text)
{
	struct job_note note = { .kind = kind, .restarts = restarts };

	text_copy(note.node, sizeof(note.node), node);
	text_copy(note.text, sizeof(note.text), text);
	return note;
}

static void render(const struct job_note *note, char text[REASON_SIZE])
{
	text_format(text, REASON_SIZE, "%s%.64s", leads[note->kind + note->objection], note->node);
	if (note->count)
		text_append(text, REASON_SIZE, " (%u of %d%s", note->count, MOST_MOVES,
			    note->restarts ? ", " : ")");
	if (note->restarts)
		text_append(text, REASON_SIZE, "%srun %u)", note->count ? "" : " (", note->restarts + 1);
	text_append(text, REASON_SIZE, ": %s", note->text);
	for (char *bracket = text; (bracket = strpbrk(bracket, "[]"));)
		*bracket = *bracket == '[' ? '(' : ')';
}

static bool parse(char *text, struct job_note *note)
{
	char *colon = strchr(text, ':');

	if (!colon)
		return false;
	*colon = '\0';
	char *numbers = strstr(text, " (");
	const char *run = numbers ? strstr(numbers, "run ") : NULL;

	if (numbers)
		*numbers = '\0';
	for (unsigned i = 0; i < ARRAY_SIZE(leads); i++) {
		const char *node = leads[i] ? text_after(text, leads[i]) : NULL;

		if (!node || strchr(node, ' '))
			continue;
		*note = comment_note(MIN(i, JOB_NOTE_OBJECTION), node, 0, colon + 1 + (colon[1] == ' '));
		note->objection = i - note->kind;
		note->count = numbers ? (unsigned)strtoul(numbers + 2, NULL, 10) : 0;
		note->restarts = run ? (unsigned)strtoul(run + strlen("run "), NULL, 10) - 1 : 0;
		return true;
	}
	return false;
}

/* Returns the first note from here on and its length, or NULL. One that was left open must not swallow the next. */
static const char *find(const char *from, size_t *length, struct job_note *note)
{
	char raw[REASON_SIZE], clean[REASON_SIZE];

	for (const char *start = from; (start = strstr(start, OPENING)); start++) {
		*length = strcspn(start + 1, "[]") + 2;
		if (start[*length - 1] != ']')
			continue;
		text_format(raw, sizeof(raw), "%.*s", (int)(*length - strlen(OPENING "]")),
			    start + strlen(OPENING));
		text_clean(clean, sizeof(clean), raw);
		if (parse(clean, note))
			return start;
	}
	return NULL;
}

const char *comment_next(const char *from, struct job_note *note)
{
	size_t length;
	const char *start = find(from, &length, note);

	return start ? start + length : NULL;
}

/* Notes that can go, in the order in which they make room. */
enum which {
	SUPERSEDED,
	NO_COUNT_OR_REPORT,
	NO_COUNT,
	ANY,
};

/* A job that waits for a port is moved again and again, and keeps only the last note of that. */
static bool supersedes(const struct job_note *note, const struct job_note *old)
{
	if (note->kind == JOB_NOTE_EVENT)
		return false;
	if (old->kind >= JOB_NOTE_FAILURE)
		return note->kind < JOB_NOTE_FAILURE || old->restarts != note->restarts;
	return old->kind == note->kind && !old->count && strcmp(old->node, note->node) == 0;
}

static bool is_among(enum which which, const struct job_note *note, const struct job_note *added)
{
	if (which == SUPERSEDED)
		return supersedes(added, note);
	return which == ANY || (!note->count && (which == NO_COUNT || note->kind < JOB_NOTE_FAILURE));
}

static bool drop_oldest(char *comment, enum which which, const struct job_note *added)
{
	struct job_note note;
	size_t length;

	for (const char *found = comment; (found = find(found, &length, &note)); found += length) {
		if (is_among(which, &note, added)) {
			size_t start = (size_t)(found - comment);
			bool has_blank_before = start > 0 && found[-1] == ' ';
			const char *rest = found + length + (start == 0 && found[length] == ' ');

			memmove(comment + start - has_blank_before, rest, strlen(rest) + 1);
			return true;
		}
	}
	return false;
}

/* JSON, by its two ends alone, or the like of jobstats' "JS1:H4sI...". A wrong guess costs only a note. */
static bool looks_like_data(char *text)
{
	size_t length = strlen(text += strspn(text, BLANKS)),
	       tag = strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789");

	while (length > 0 && strchr(BLANKS, text[length - 1]))
		text[--length] = '\0';
	if (length == 0)
		return false;
	return text_list_has("true,false,null", text, length) ||
	       (strchr("{[\"", text[0]) && strchr("}]\"", text[length - 1])) ||
	       (strchr("-0123456789", text[0]) && strspn(text, "0123456789+-.eE") == length) ||
	       (tag > 0 && text[tag] == ':' && strcspn(text, BLANKS) == length);
}

/* What its owner's text leaves for notes. */
static size_t room_in(const char *comment)
{
	char owners[COMMENT_SIZE];

	if (!text_copy(owners, sizeof(owners), comment))
		return 0;
	while (drop_oldest(owners, ANY, NULL))
		continue;
	size_t room = COMMENT_SIZE - strlen(owners);

	return looks_like_data(owners) ? 0 : room;
}

bool comment_takes_notes(const char *comment)
{
	return room_in(comment) > LEAST_ROOM;
}

bool comment_add(char comment[COMMENT_SIZE], const struct job_note *note)
{
	size_t frame = strlen(" " OPENING "]") + 1;
	char text[REASON_SIZE];

	if (!comment_takes_notes(comment))
		return false;
	render(note, text);
	while (drop_oldest(comment, SUPERSEDED, note))
		continue;

	/* A count or a report is worth more than the end of this note's text. */
	while (strlen(comment) + frame + strlen(text) > COMMENT_SIZE &&
	       drop_oldest(comment, NO_COUNT_OR_REPORT, NULL))
		continue;
	while (strlen(comment) + LEAST_ROOM >= COMMENT_SIZE &&
	       (drop_oldest(comment, NO_COUNT, NULL) || drop_oldest(comment, ANY, NULL)))
		continue;
	text_append(comment, COMMENT_SIZE, "%s" OPENING "%.*s]", comment[0] ? " " : "",
		    (int)(COMMENT_SIZE - strlen(comment) - frame), text);
	return true;
}

/* As they stand in a comment, where a bracket is a parenthesis. */
static bool has_same_text(const struct job_note *one, const struct job_note *other)
{
	char texts[2][REASON_SIZE];

	render(one, texts[0]);
	render(other, texts[1]);
	return strcmp(texts[0], texts[1]) == 0;
}

bool comment_has(const char *comment, const struct job_note *note)
{
	struct job_note each;

	while ((comment = comment_next(comment, &each)))
		if (each.kind == note->kind && each.count == note->count && each.restarts == note->restarts &&
		    strcmp(each.node, note->node) == 0 &&
		    (note->kind != JOB_NOTE_EVENT || has_same_text(&each, note)))
			return true;
	return false;
}

unsigned comment_count(const char *comment, enum job_note_kind kind, unsigned restarts)
{
	struct job_note note;
	unsigned most = 0;

	if (room_in(comment) <= sizeof(" " OPENING "]") + REASON_SIZE + LEAST_ROOM)
		return restarts;
	while ((comment = comment_next(comment, &note)))
		if (note.kind == kind)
			most = MAX(most, note.count);
	return MIN(most, restarts);
}

void comment_reports(const char *comment, enum job_note_kind kind, unsigned restarts, struct job_reports *reports)
{
	struct job_note note;

	for (reports->count = 0; reports->count < MOST_REPORTS && (comment = comment_next(comment, &note));) {
		if (note.kind != kind || note.restarts != restarts)
			continue;
		unsigned place = reports->count++;

		for (; place > 0 && reports->notes[place - 1].objection < note.objection; place--)
			reports->notes[place] = reports->notes[place - 1];
		reports->notes[place] = note;
	}
}

void comment_why_requeued(const char *comment, unsigned restarts, char why[REASON_SIZE])
{
	struct job_note note;

	why[0] = '\0';
	while (comment && (comment = comment_next(comment, &note))) {
		if ((note.kind == JOB_NOTE_MOVED || note.kind == JOB_NOTE_RESTARTED) &&
		    note.restarts + 1 == restarts) {
			note.restarts = 0;
			render(&note, why);
		}
	}
}
