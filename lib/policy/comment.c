#include "policy/comment.h"

#include <string.h>

#include "policy/placement.h"
#include "util/macros.h"

#define OPENING "[ib-check: "
#define BLANKS " \t\r\n"
#define LEAST_ROOM 160 /* for a note that is cut short, but still has its count, code and port */

/* Returns the first note from here on and its length, or NULL. One that was left open must not swallow the next. */
static const char *find_note(const char *from, size_t *length)
{
	for (const char *note = from; (note = strstr(note, OPENING)); note++) {
		*length = strcspn(note + 1, "[]") + 2;
		if (note[*length - 1] == ']')
			return note;
	}
	return NULL;
}

static bool drop_oldest_note(char *comment)
{
	size_t length;
	const char *note = find_note(comment, &length);

	if (!note)
		return false;
	size_t start = (size_t)(note - comment) - (note > comment && note[-1] == ' ');
	memmove(comment + start, note + length, strlen(note + length) + 1);
	return true;
}

/* By its two ends alone. To take other text for JSON costs little, since the job has a second comment. */
static bool looks_like_json(char *text)
{
	static const char *const words[] = { "true", "false", "null" };
	size_t length = strlen(text += strspn(text, BLANKS));

	while (length > 0 && strchr(BLANKS, text[length - 1]))
		text[--length] = '\0';
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (strcmp(text, words[i]) == 0)
			return true;
	return length > 0 && ((strchr("{[\"", text[0]) && strchr("}]\"", text[length - 1])) ||
			      (strchr("-0123456789", text[0]) && strspn(text, "0123456789+-.eE") == length));
}

bool comment_takes_notes(const char *comment)
{
	char owners[COMMENT_SIZE];

	if (!text_copy(owners, sizeof(owners), comment))
		return false;
	while (drop_oldest_note(owners))
		continue;
	return strlen(owners) + LEAST_ROOM < COMMENT_SIZE && !looks_like_json(owners);
}

bool comment_add(char comment[COMMENT_SIZE], const char *what, const char *node, unsigned move, const char *summary)
{
	char text[REASON_SIZE];

	if (!comment_takes_notes(comment))
		return false;
	text_format(text, sizeof(text), "%s%s%.64s", what, what[0] ? " " : "", node);
	if (move)
		text_append(text, sizeof(text), " (%u of %d)", move, MOST_MOVES);
	text_append(text, sizeof(text), ": %s", summary);
	for (char *bracket = text; (bracket = strpbrk(bracket, "[]"));)
		*bracket = *bracket == '[' ? '(' : ')';

	size_t frame = strlen(" " OPENING "]") + 1;
	while (strlen(comment) + frame + strlen(text) > COMMENT_SIZE && drop_oldest_note(comment))
		continue;
	text_append(comment, COMMENT_SIZE, "%s" OPENING "%.*s]", comment[0] ? " " : "",
		    (int)(COMMENT_SIZE - strlen(comment) - frame), text);
	return true;
}

unsigned comment_moves(const char *comment, unsigned restarts)
{
	unsigned most = 0;
	size_t length;

	if (!comment_takes_notes(comment))
		return restarts;
	for (const char *note = comment; (note = find_note(note, &length)); note += length) {
		const char *count = note + strlen(OPENING) + strcspn(note + strlen(OPENING), "(:]");

		if (count[0] == '(' && count[1] >= '1' && count[1] <= '9')
			most = MAX(most, (unsigned)(count[1] - '0'));
	}

	/* Another node may have noted this very move, and not yet have made it. */
	return MIN(most, restarts);
}

const char *comment_next_event(const char *from, char note[REASON_SIZE])
{
	char raw[REASON_SIZE];
	size_t length;

	for (const char *found = from; (found = find_note(found, &length)); found += length) {
		const char *text = found + strlen(OPENING);

		/* Any other note has words before the node's name. */
		if (text[strcspn(text, " :]")] != ':')
			continue;
		text_format(raw, sizeof(raw), "%.*s", (int)(length - strlen(OPENING "]")), text);
		text_clean(note, REASON_SIZE, raw);
		return found + length;
	}
	return NULL;
}

void comment_last_note(const char *comment, char note[REASON_SIZE])
{
	char raw[REASON_SIZE] = "";
	size_t length;

	for (const char *found = comment; found && (found = find_note(found, &length)); found += length)
		if (text_after(found, OPENING COMMENT_MOVED))
			text_format(raw, sizeof(raw), "%.*s", (int)(length - strlen(OPENING "]")),
				    found + strlen(OPENING));
	text_clean(note, REASON_SIZE, raw);
}
