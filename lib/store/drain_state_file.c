#include "store/drain_state_file.h"

#include <string.h>
#include <unistd.h>

#include "util/file.h"
#include "util/paths.h"
#include "util/text.h"

#define FILE_NAME "ledger"

/* slurmd runs the health check as it starts, and no node takes longer than this to start slurmd. */
#define JUST_BOOTED (15 * MINUTE)

static const struct field node_fields[] = { TEXT_FIELD(struct drain_state, node, "name"), { 0 } };
static const struct field owner_fields[] = {
	NUMBER_FIELD(struct drain_state, owner, "owner", OWNER_NONE, OWNER_UNKNOWN),
	FLAG_FIELD(struct drain_state, was_clean, "was_clean"),
	AMOUNT_FIELD(struct drain_state, failing_since, "failing_since"),
	AMOUNT_FIELD(struct drain_state, clean_since, "clean_since"),
	NUMBER_FIELD(struct drain_state, withheld, "withheld", WITHHELD_NOT, WITHHELD_COUNT - 1),
	NUMBER_FIELD(struct drain_state, fault, "fault", 0, UINT32_MAX),
	AMOUNT_FIELD(struct drain_state, wait_until, "wait_until"),
	{ 0 },
};

static const struct field drains_fields[] = {
	AMOUNT_FIELD(struct drain_state, drains[0], "last"),
	AMOUNT_FIELD(struct drain_state, drains[1], "second_last"),
	AMOUNT_FIELD(struct drain_state, drains[2], "third_last"),
	NUMBER_FIELD(struct drain_state, loss_serials[0], "last_loss", 0, UINT32_MAX),
	NUMBER_FIELD(struct drain_state, loss_serials[1], "second_last_loss", 0, UINT32_MAX),
	NUMBER_FIELD(struct drain_state, loss_serials[2], "third_last_loss", 0, UINT32_MAX),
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

/* Loads a node's copy from a folder, and gives the path that it has there, or is to have. */
static enum load load_own(const char *folder, const char *node, struct drain_state *drain_state, struct path *path)
{
	struct path first = file_path(folder, FILE_NAME);

	text_format(path->text, sizeof(path->text), "%s.%s", first.text, node);
	if (access(path->text, F_OK) < 0) {
		enum load load = load_copy(first.text, drain_state);

		if (load != LOAD_OK || !drain_state->node[0] || strcmp(drain_state->node, node) == 0) {
			*path = first;
			return load;
		}
		return LOAD_DAMAGED; /* release 0.1.0 kept one state for all of a host's nodes */
	}
	return load_copy(path->text, drain_state);
}

bool drain_state_file_read(const char *node, struct drain_state *drain_state)
{
	struct path path;
	enum load working = load_own(RUN_FOLDER, node, drain_state, &path);
	enum load lasting = working == LOAD_OK ? LOAD_OK : load_own(STATE_FOLDER, node, drain_state, &path);
	bool is_new = working == LOAD_MISSING && lasting == LOAD_MISSING;

	if (lasting != LOAD_OK)
		*drain_state = (struct drain_state){ 0 };

	/* The lasting copy misses a drain that was made while the disk was full, and a diskless node has none. */
	if (working != LOAD_OK && drain_state->owner == OWNER_NONE && (!is_new || clock_uptime() < JUST_BOOTED))
		drain_state->owner = OWNER_UNKNOWN;
	text_copy(drain_state->node, sizeof(drain_state->node), node);
	return working == LOAD_OK;
}

int drain_state_file_save(const struct drain_state *drain_state, struct error *error)
{
	struct drain_state stored;
	struct error ignored; /* the history lies beside it, and reports a folder that cannot be written */
	struct path path;

	if (load_own(STATE_FOLDER, drain_state->node, &stored, &path) != LOAD_NEWER)
		format_save(&drain_state_file_format, path.text, drain_state, &ignored);
	load_own(RUN_FOLDER, drain_state->node, &stored, &path);
	return format_save(&drain_state_file_format, path.text, drain_state, error);
}
