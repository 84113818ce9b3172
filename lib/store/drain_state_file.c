#include "store/drain_state_file.h"

#include <inttypes.h>
#include <string.h>

#include "util/file.h"
#include "util/paths.h"

#define WORKING_PATH RUN_FOLDER "/ledger"
#define LASTING_PATH STATE_FOLDER "/ledger"

/* slurmd runs the health check as it starts, and no node takes longer than this to start slurmd. */
#define JUST_BOOTED (15 * MINUTE)

static void write_drain_state(const void *object, FILE *out)
{
	const struct drain_state *drain_state = object;

	format_write_lifetime(out, &drain_state->lifetime);
	fprintf(out, "hold\t%d\t%d\t%" PRId64 "\t%" PRId64 "\ndrains", drain_state->owner, drain_state->was_clean,
		drain_state->failing_since, drain_state->clean_since);
	for (int i = 0; i < DRAINS_A_DAY; i++)
		fprintf(out, "\t%" PRId64, drain_state->drains[i]);
	fputc('\n', out);
}

static void read_line(void *object, const char *tag, struct fields *fields)
{
	struct drain_state *drain_state = object;

	if (strcmp(tag, "clock") == 0) {
		format_read_lifetime(fields, &drain_state->lifetime);
	} else if (strcmp(tag, "hold") == 0) {
		drain_state->owner = (enum drain_owner)format_number(fields, OWNER_NONE, OWNER_UNKNOWN);
		drain_state->was_clean = format_flag(fields);
		drain_state->failing_since = format_amount(fields);
		drain_state->clean_since = format_amount(fields);
	} else if (strcmp(tag, "drains") == 0) {
		for (int i = 0; i < DRAINS_A_DAY; i++)
			drain_state->drains[i] = format_amount(fields);
	} else {
		fields->bad = true;
	}
}

const struct format drain_state_file_format = { "ledger", 1, 4096, write_drain_state, read_line };

static enum load load_copy(const char *path, struct drain_state *drain_state)
{
	struct error ignored;

	*drain_state = (struct drain_state){ 0 };
	return format_load(&drain_state_file_format, path, drain_state, &ignored);
}

void drain_state_file_load(struct drain_state *drain_state)
{
	enum load load = load_copy(WORKING_PATH, drain_state);

	if (load != LOAD_OK)
		load = load_copy(LASTING_PATH, drain_state);
	if (load == LOAD_OK)
		return;
	bool lost = load != LOAD_MISSING || (clock_uptime() < JUST_BOOTED && file_is_volatile(STATE_FOLDER));
	*drain_state = (struct drain_state){ .owner = lost ? OWNER_UNKNOWN : OWNER_NONE };
}

int drain_state_file_save(const struct drain_state *drain_state, struct error *error)
{
	struct drain_state lasting;
	struct error ignored; /* the history lies beside it, and reports a folder that cannot be written */

	if (load_copy(LASTING_PATH, &lasting) != LOAD_NEWER)
		format_save(&drain_state_file_format, LASTING_PATH, drain_state, &ignored);
	return format_save(&drain_state_file_format, WORKING_PATH, drain_state, error);
}
