#include "store/ledger_file.h"

#include <inttypes.h>
#include <string.h>

#include "util/file.h"
#include "util/paths.h"

#define WORKING_PATH RUN_FOLDER "/ledger"
#define LASTING_PATH STATE_FOLDER "/ledger"

/* slurmd runs the health check as it starts, and no node takes longer than this to start slurmd. */
#define JUST_BOOTED (15 * MINUTE)

static void write_ledger(const void *object, FILE *out)
{
	const struct ledger *ledger = object;

	format_write_lifetime(out, &ledger->lifetime);
	fprintf(out, "hold\t%d\t%d\t%" PRId64 "\t%" PRId64 "\ndrains", ledger->hold, ledger->mended,
		ledger->failing_since, ledger->clean_since);
	for (int i = 0; i < DRAINS_A_DAY; i++)
		fprintf(out, "\t%" PRId64, ledger->drains[i]);
	fputc('\n', out);
}

static void read_line(void *object, const char *tag, struct fields *fields)
{
	struct ledger *ledger = object;

	if (strcmp(tag, "clock") == 0) {
		format_read_lifetime(fields, &ledger->lifetime);
	} else if (strcmp(tag, "hold") == 0) {
		ledger->hold = (enum hold)format_number(fields, HOLD_NONE, HOLD_UNKNOWN);
		ledger->mended = format_flag(fields);
		ledger->failing_since = format_amount(fields);
		ledger->clean_since = format_amount(fields);
	} else if (strcmp(tag, "drains") == 0) {
		for (int i = 0; i < DRAINS_A_DAY; i++)
			ledger->drains[i] = format_amount(fields);
	} else {
		fields->bad = true;
	}
}

const struct format ledger_file_format = { "ledger", 1, 4096, write_ledger, read_line };

static enum load load_copy(const char *path, struct ledger *ledger)
{
	struct error ignored;

	*ledger = (struct ledger){ 0 };
	return format_load(&ledger_file_format, path, ledger, &ignored);
}

void ledger_file_load(struct ledger *ledger)
{
	enum load load = load_copy(WORKING_PATH, ledger);

	if (load != LOAD_OK)
		load = load_copy(LASTING_PATH, ledger);
	if (load == LOAD_OK)
		return;
	bool lost = load != LOAD_MISSING || (clock_uptime() < JUST_BOOTED && file_is_volatile(STATE_FOLDER));
	*ledger = (struct ledger){ .hold = lost ? HOLD_UNKNOWN : HOLD_NONE };
}

int ledger_file_save(const struct ledger *ledger, struct error *error)
{
	struct ledger lasting;
	struct error ignored; /* the history lies beside it, and reports a folder that cannot be written */

	if (load_copy(LASTING_PATH, &lasting) != LOAD_NEWER)
		format_save(&ledger_file_format, LASTING_PATH, ledger, &ignored);
	return format_save(&ledger_file_format, WORKING_PATH, ledger, error);
}
