#include "state/loan_file.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/file.h"
#include "util/paths.h"
#include "util/text.h"

#define FOLDER STATE_FOLDER "/loans/%s" /* one host can have several nodes */
#define FILE_LIMIT (16 << 20)

static const struct field fields[] = {
	NUMBER_FIELD(struct loan, kind, "kind", LOAN_DOUBTFUL, LOAN_FAULT),
	TEXT_FIELD(struct loan, made.boot, "boot"),
	AMOUNT_FIELD(struct loan, made.uptime, "uptime"),
	FLAG_FIELD(struct loan, is_first, "first"),
	FLAG_FIELD(struct loan, was_held, "was_held"),
	{ 0 },
};

/* A hostlist has a line of its own, as it may be of any length. */
static void write_loan(const void *object, FILE *out)
{
	const struct loan *loan = object;

	format_write(out, "loan", fields, loan);
	fprintf(out, "before\t%s\nlent\t%s\n", loan->before, loan->lent);
}

static void read_line(void *object, struct line *line)
{
	struct loan *loan = object;

	format_read(line, "loan", fields, loan);
	if (strcmp(line->tag, "before") == 0 && line->rest && !loan->before)
		loan->before = strdup(line->rest);
	if (strcmp(line->tag, "lent") == 0 && line->rest && !loan->lent)
		loan->lent = strdup(line->rest);
}

static const struct format format = { "loan", FILE_LIMIT, true, write_loan, read_line };

static struct path path_of(const char *node, uint32_t job)
{
	return file_path_format(FOLDER "/%" PRIu32, node, job);
}

bool loan_file_load(const char *node, uint32_t job, struct loan *loan)
{
	*loan = (struct loan){ 0 };
	return format_load(&format, path_of(node, job).text, loan, IGNORED) == LOAD_OK && loan->before &&
	       loan->lent;
}

void loan_file_free(struct loan *loan)
{
	free(loan->before);
	free(loan->lent);
}

int loan_file_save(const char *node, uint32_t job, const struct loan *loan, struct error *error)
{
	return format_save(&format, path_of(node, job).text, loan, error);
}

void loan_file_remove(const char *node, uint32_t job)
{
	unlink(path_of(node, job).text);
}

uint32_t *loan_file_list(const char *node, size_t *count)
{
	return file_list_ids(file_path_format(FOLDER, node).text, count);
}
