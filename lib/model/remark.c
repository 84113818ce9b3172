#include "model/remark.h"

#define OPENING "[ib-check: "
#define BLANKS " \t\r\n"
#define LEAST_ROOM 160 /* for a remark that is cut short, but still has its node, code and port */

/* What stands before the node's name. */
static const char *const leads[REMARK_KIND_COUNT] = {
	[REMARK_EVENT] = "",
	[REMARK_MOVED] = "moved off ",
	[REMARK_RESTARTED] = "restarted after a fault on ",
	[REMARK_ENDED] = "ended on ",
	[REMARK_REFUSED] = "refused on ",
};

struct remark remark_make(enum remark_kind kind, const char *node, unsigned restarts, const char *text)
{
	struct remark remark = { .kind = kind, .restarts = restarts };

	text_copy(remark.node, sizeof(remark.node), node);
	text_copy(remark.text, sizeof(remark.text), text);
	return remark;
}

static void render(const struct remark *remark, char text[REASON_SIZE])
{
	text_format(text, REASON_SIZE, "%s%.64s", leads[remark->kind], remark->node);
	if (remark->restarts)
		text_append(text, REASON_SIZE, " (run %u)", remark->restarts + 1);
	text_append(text, REASON_SIZE, ": %s", remark->text);
	for (char *bracket = text; (bracket = strpbrk(bracket, "[]"));)
		*bracket = *bracket == '[' ? '(' : ')';
}

static bool parse(char *text, struct remark *remark)
{
	char *colon = strchr(text, ':');

	if (!colon)
		return false;
	*colon = '\0';
	char *numbers = strstr(text, " (");
	const char *run = numbers ? strstr(numbers, "run ") : NULL;
	unsigned restarts = run ? (unsigned)strtoul(run + strlen("run "), NULL, 10) - 1 : 0;

	if (numbers)
		*numbers = '\0';
	for (enum remark_kind kind = 0; kind < REMARK_KIND_COUNT; kind++) {
		const char *node = text_after(text, leads[kind]);

		if (node && !strchr(node, ' ')) {
			*remark = remark_make(kind, node, restarts, colon + 1 + (colon[1] == ' '));
			return true;
		}
	}
	return false;
}

/* Returns the first remark from here on and its length, or NULL. An unclosed one must not swallow the next. */
static const char *find(const char *from, size_t *length, struct remark *remark)
{
	char raw[REASON_SIZE], clean[REASON_SIZE];

	for (const char *start = from; (start = strstr(start, OPENING)); start++) {
		*length = strcspn(start + 1, "[]") + 2;
		if (start[*length - 1] != ']')
			continue;
		text_format(raw, sizeof(raw), "%.*s", (int)(*length - strlen(OPENING "]")),
			    start + strlen(OPENING));
		text_clean(clean, sizeof(clean), raw);
		if (parse(clean, remark))
			return start;
	}
	return NULL;
}

const char *remark_next(const char *from, struct remark *remark)
{
	size_t length;
	const char *start = find(from, &length, remark);

	return start ? start + length : NULL;
}

/* Drops the oldest remark, or the oldest of the same kind and node as `like`. Returns whether there was one. */
static bool drop_oldest(char *comment, const struct remark *like)
{
	struct remark remark;
	size_t length;

	for (const char *found = comment; (found = find(found, &length, &remark)); found += length) {
		if (!like || (remark.kind == like->kind && strcmp(remark.node, like->node) == 0)) {
			size_t start = (size_t)(found - comment);
			bool has_blank_before = start > 0 && found[-1] == ' ';
			const char *rest = found + length + (start == 0 && found[length] == ' ');

			memmove(comment + start - has_blank_before, rest, strlen(rest) + 1);
			return true;
		}
	}
	return false;
}

/* JSON, by its two ends alone, or the like of jobstats' "JS1:H4sI...". A wrong guess costs only a remark. */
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

bool remark_fits(const char *comment)
{
	char owners[COMMENT_SIZE];

	if (!text_copy(owners, sizeof(owners), comment))
		return false;
	while (drop_oldest(owners, NULL))
		continue;
	return COMMENT_SIZE - strlen(owners) > LEAST_ROOM && !looks_like_data(owners);
}

bool remark_add(char comment[COMMENT_SIZE], const struct remark *remark)
{
	size_t frame = strlen(" " OPENING "]") + 1;
	char text[REASON_SIZE], whole[sizeof(OPENING "]") + REASON_SIZE];

	render(remark, text);
	text_format(whole, sizeof(whole), OPENING "%s]", text);
	if (!remark_fits(comment) || strstr(comment, whole))
		return false;

	/* A job that waits for a port is moved again and again, and keeps only the last remark of that. */
	while (remark->kind != REMARK_EVENT && drop_oldest(comment, remark))
		continue;
	while (strlen(comment) + frame + strlen(text) > COMMENT_SIZE && drop_oldest(comment, NULL))
		continue;
	text_append(comment, COMMENT_SIZE, "%s" OPENING "%.*s]", comment[0] ? " " : "",
		    (int)(COMMENT_SIZE - strlen(comment) - frame), text);
	return true;
}

void remark_why_requeued(const char *comment, unsigned restarts, char why[REASON_SIZE])
{
	struct remark remark;

	why[0] = '\0';
	while (comment && (comment = remark_next(comment, &remark))) {
		if ((remark.kind == REMARK_MOVED || remark.kind == REMARK_RESTARTED) &&
		    remark.restarts + 1 == restarts) {
			remark.restarts = 0;
			render(&remark, why);
		}
	}
}
