#include "model/node_comment.h"

#include <stdio.h>

#define BLANKS " \t\r\n"

/*
 * Finds a note of any version: its opening, a number, and an item. An admin's words in brackets have no such start,
 * and a note that was left open ends nowhere, so both count as another's text.
 */
static const char *find(const char *comment, size_t *length)
{
	for (const char *note = comment; (note = strstr(note, NOTE_OPENING)); note++) {
		const char *version = note + strlen(NOTE_OPENING);
		size_t digits = strspn(version, "0123456789");

		*length = strcspn(note + 1, "[]") + 2;
		if (digits > 0 && text_after(version + digits, " {") && note[*length - 1] == ']')
			return note;
	}
	return NULL;
}

/* Whether the text is JSON: an object, or an array that cannot be an admin's words in brackets. */
static bool is_json(const char *text)
{
	size_t length = strlen(text += strspn(text, BLANKS));

	while (length > 0 && strchr(BLANKS, text[length - 1]))
		length--;
	if (length < 2)
		return false;
	if (text[0] == '[' && text[length - 1] == ']')
		return strchr("{[]\"", text[1 + strspn(text + 1, BLANKS)]) ||
		       strspn(text, "[]0123456789,.-" BLANKS) >= length;
	return text[0] == '{' && text[length - 1] == '}';
}

enum note_status node_comment_read_note(const char *comment, const char *node, struct node_note *note)
{
	size_t length = 0;
	const char *text = find(comment, &length);

	*note = (struct node_note){ 0 };
	if (text && node_note_read(text, length, node, note))
		return NOTE_READ;
	node_note_clear(note);
	if (!text && is_json(comment))
		return NOTE_NO_PLACE;
	bool is_begun = text || strstr(comment, NOTE_OPENING "1 {") || strstr(comment, NOTE_OPENING "2 {");

	return is_begun ? NOTE_UNREADABLE : NOTE_ABSENT;
}

/* A blank is added before a new note, and removed with the note. */
static char *splice(const char *comment, const char *text)
{
	size_t length = 0;
	const char *old = find(comment, &length);
	size_t head = old ? (size_t)(old - comment) : strlen(comment);
	const char *gap = !old && head > 0 && text[0] ? " " : "";
	char *result;

	if (old && head > 0 && old[-1] == ' ' && !text[0])
		head--;
	if (asprintf(&result, "%.*s%s%s%s", (int)head, comment, gap, text, old ? old + length : "") < 0)
		return NULL;
	return result;
}

char *node_comment_with_note(const char *comment, const char *text)
{
	char *others = splice(comment, "");

	if (!others || is_json(others))
		return others;
	free(others);
	return splice(comment, text);
}
