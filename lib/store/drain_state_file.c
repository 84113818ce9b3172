#include "store/drain_state_file.h"

#include "util/file.h"
#include "util/paths.h"

#define WORKING_PATH RUN_FOLDER "/ledger"
#define LASTING_PATH STATE_FOLDER "/ledger"

/* slurmd runs the health check as it starts, and no node takes longer than this to start slurmd. */
#define JUST_BOOTED (15 * MINUTE)

static const struct field node_fields[] = { TEXT_FIELD(struct drain_state, node, "name"), { 0 } };
static const struct field owner_fields[] = {
	NUMBER_FIELD(struct drain_state, owner, "owner", OWNER_NONE, OWNER_UNKNOWN),
	FLAG_FIELD(struct drain_state, was_clean, "was_clean"),
	AMOUNT_FIELD(struct drain_state, failing_since, "failing_since"),
	AMOUNT_FIELD(struct drain_state, clean_since, "clean_since"),
	NUMBER_FIELD(struct drain_state, withheld, "withheld", WITHHELD_NOT, WITHHELD_COUNT - 1),
	{ 0 },
};

static const struct field drains_fields[] = {
	AMOUNT_FIELD(struct drain_state, drains[0], "last"),
	AMOUNT_FIELD(struct drain_state, drains[1], "second_last"),
	AMOUNT_FIELD(struct drain_state, drains[2], "third_last"),
	{ 0 },
};

static void write_drain_state(const void *object, FILE *out)
{
	const struct drain_state *state = object;

	format_write(out, "node", node_fields, state);
	format_write(out, "clock", format_lifetime_fields, &state->lifetime);
	format_write(out, "hold", owner_fields, state);
	format_write(out, "drains", drains_fields, state);
}

static void read_line(void *object, struct line *line)
{
	struct drain_state *state = object;

	format_read(line, "node", node_fields, state);
	format_read(line, "clock", format_lifetime_fields, &state->lifetime);
	format_read(line, "hold", owner_fields, state);
	format_read(line, "drains", drains_fields, state);
}

const struct format drain_state_file_format = { "ledger", 4096, true, write_drain_state, read_line };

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
