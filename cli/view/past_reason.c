#include "cli/view/past_reason.h"

#include <ctype.h>

#define START "ib:"
#define MARK " [ib-check]"

static void read_marked(const char *start, const char *end, struct past_reason *reason)
{
	char words[REASON_SIZE];
	struct reason ours = { .resume = RESUME_WHEN_CLEAN };

	text_format(words, sizeof(words), "%.*s", (int)(end - start), start);
	reason_parse(words, &ours);
	*reason = (struct past_reason){ .start = start, .end = end, .resume = ours.resume };
	if (!reason_read_finding(words, &reason->finding)) {
		reason->finding = (struct node_finding){ .code = NO_CODE, .severity = SEVERITY_FAIL };
		text_copy(reason->finding.message, sizeof(reason->finding.message), words);
	}
}

bool past_reason_read(const char *text, struct past_reason *reason)
{
	for (const char *start = text; (start = strstr(start, START)); start++) {
		const char *mark = strstr(start, MARK);

		if ((start > text && isalnum((unsigned char)start[-1])) || start[strlen(START)] == ' ')
			continue;
		if (mark) {
			read_marked(start, mark + strlen(MARK), reason);
			return true;
		}

		/* Without the mark, "ib:down" alone may be an admin's own words. Ours go on to further parts. */
		*reason = (struct past_reason){ .start = start };
		if (strchr(start, ';') && reason_read_finding(start, &reason->finding))
			return true;
	}
	return false;
}

const char *past_reason_code(const struct node_finding *finding)
{
	return finding->code == NO_CODE ? "other" : code_table[finding->code].name;
}
