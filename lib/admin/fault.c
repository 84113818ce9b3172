#include "admin/fault.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define START "ib:"
#define SWITCH_WORD "; switch "
#define PORT_WORD " port "

static char *find_last(char *text, const char *word)
{
	char *last = NULL;

	for (; (text = strstr(text, word)); text++)
		last = text;
	return last;
}

/* A switch's name has no semicolon but may have any other text, so its port is found from the end. */
static void take_switch(struct fault *fault)
{
	char *start = strstr(fault->message, SWITCH_WORD), *name = fault->switch_name;

	if (!start)
		return;
	start += strlen(SWITCH_WORD);
	text_format(name, sizeof(fault->switch_name), "%.*s", (int)strcspn(start, ";"), start);
	char *port = find_last(name, PORT_WORD);

	if (port) {
		const char *rest = start + (port - name) + 1;

		fault->switch_port = strtol(port + strlen(PORT_WORD), NULL, 10);
		memmove(start, rest, strlen(rest) + 1);
	}
	*(port ? port : name) = '\0';
}

void fault_read(struct fault *fault, const char *text)
{
	const char *code = text_after(text, START), *subject = code ? code + strcspn(code, " ") : text;

	*fault = (struct fault){ 0 };
	subject += strspn(subject, " ");
	if (code)
		text_format(fault->code, NAME_SIZE, "%.*s", (int)strcspn(code, " "), code);
	if (code && !text_after(subject, "node "))
		text_format(fault->subject, NAME_SIZE, "%.*s", (int)strcspn(subject, " "), subject);
	fault->rank = code_find(fault->code);
	text_copy(fault->message, sizeof(fault->message), subject);
	char *mark = find_last(fault->message, FAULT_MARK);

	if (mark)
		*mark = '\0';
	take_switch(fault);
}

const char *fault_find(const char *reason)
{
	for (const char *start = reason; (start = strstr(start, START)); start++) {
		const char *code = start + strlen(START);
		char name[NAME_SIZE];

		text_format(name, sizeof(name), "%.*s", (int)strcspn(code, " "), code);
		if (start > reason && isalnum((unsigned char)start[-1]))
			continue;

		/* Without the mark, "ib:down" alone may be an admin's own words. Ours go on to further parts. */
		if (name[0] && (strstr(code, FAULT_MARK) || (code_find(name) >= 0 && strchr(code, ';'))))
			return start;
	}
	return NULL;
}

int fault_compare(const struct fault *a, const struct fault *b)
{
	int order = a->rank != b->rank ? a->rank - b->rank : strcmp(a->code, b->code);

	return order ? order : strverscmp(a->switch_name, b->switch_name);
}
