#include "state/record_file.h"

#include "util/file.h"

#define RECORD_PATH RUN_FOLDER "/record"
#define RECORD_LIMIT (1 << 20)

#define NCCL_LONGEST_LINE 1023
#define UCX_LONGEST_LINE 199	/* it drops the rest of a line in silence, and so the devices there */
#define TUNE_LONGEST_LINE 16000 /* Open MPI's scanner exits a little past this */

static const struct field taken_fields[] = {
	TEXT_FIELD(struct record, taken.boot, "boot"),
	AMOUNT_FIELD(struct record, taken.uptime, "uptime"),
	TEXT_FIELD(struct record, node, "node"),
	{ 0 },
};

static const struct field verdict_fields[] = {
	NUMBER_FIELD(struct record, severity, "severity", SEVERITY_INFO, SEVERITY_FAIL),
	FLAG_FIELD(struct record, usable, "usable"),
	FLAG_FIELD(struct record, single_node_only, "single_node_only"),
	TEXT_FIELD(struct record, summary, "summary"),
	FLAG_FIELD(struct record, is_cut_off, "cut_off"),
	{ 0 },
};

static const struct field psm_fields[] = {
	FLAG_FIELD(struct record, true_scale, "true_scale"),
	TEXT_FIELD(struct record, renamed, "renamed"),
	{ 0 },
};

static const struct field roce_fields[] = {
	TEXT_FIELD(struct roce_port, name, "port"),
	NUMBER_FIELD(struct roce_port, empty_gids, "empty_gids", 0, INT64_MAX),
	{ 0 },
};

/* A variable's line is its name and its value, which may be of any length. */
static void write_record(const void *object, FILE *out)
{
	const struct record *record = object;

	format_write(out, "taken", taken_fields, record);
	format_write(out, "verdict", verdict_fields, record);
	format_write(out, "psm", psm_fields, record);
	for (unsigned i = 0; i < record->roce_count; i++)
		format_write(out, "roce", roce_fields, &record->roce[i]);
	for (int variable = 0; variable < VAR_COUNT; variable++)
		if (record->variables.values[variable])
			fprintf(out, "%s\t%s\n", variable_table[variable].name, record->variables.values[variable]);
}

static void read_line(void *object, struct line *line)
{
	struct record *record = object;
	int variable = variable_find(line->tag);

	format_read(line, "taken", taken_fields, record);
	format_read(line, "verdict", verdict_fields, record);
	format_read(line, "psm", psm_fields, record);
	if (record->roce_count < MAX_ROCE_PORTS)
		record->roce_count += format_read(line, "roce", roce_fields, &record->roce[record->roce_count]);
	if (variable >= 0)
		variable_set(&record->variables, variable, strsep(&line->rest, "\t"));
}

const struct format record_file_format = { "record", RECORD_LIMIT, false, write_record, read_line };

int record_file_load(struct record *record, struct error *error)
{
	record_clear(record);
	if (format_load(&record_file_format, RECORD_PATH, record, error) == LOAD_OK)
		return 0;
	record_clear(record);
	return -1;
}

/* With no list that fits, the file is empty, not missing: Open MPI warns of a missing one on every rank. */
static int save_tune_file(char *const values[], struct error *error)
{
	char text[2 * TUNE_LONGEST_LINE] = "", line[TUNE_LONGEST_LINE];

	for (enum variable variable = 0; variable < VAR_COUNT; variable++)
		if (values[variable] && variable_is_tuned(variable) &&
		    text_format(line, sizeof(line), "--mca %s %s",
				variable_short_name(variable_table[variable].name), values[variable]))
			text_append(text, sizeof(text), "%s\n", line);
	return file_update(TUNE_FILE, text, strlen(text), false, error);
}

static int save_ucx_file(char *const values[], struct error *error)
{
	char text[2 * UCX_LONGEST_LINE] = "", line[UCX_LONGEST_LINE + 1];

	if (values[VAR_UCX_DEVICES] &&
	    text_format(line, sizeof(line), "UCX_NET_DEVICES=%s", values[VAR_UCX_DEVICES]))
		text_format(text, sizeof(text), "%s\n%s", line,
			    values[VAR_UCX_WARN_INVALID] ? "UCX_WARN_INVALID_CONFIG=n\n" : "");
	return file_update(UCX_FOLDER "/ucx.conf", text, strlen(text), false, error);
}

static int save_nccl_file(char *const values[], struct error *error)
{
	char text[NCCL_LONGEST_LINE + 1] = "";

	if (values[VAR_NCCL_HCA] && !text_format(text, sizeof(text), "NCCL_IB_HCA=%s\n", values[VAR_NCCL_HCA]))
		text[0] = '\0';
	return file_update(NCCL_FILE, text, strlen(text), false, error);
}

int record_file_save(const struct record *record, struct error *error)
{
	if (save_tune_file(record->variables.values, error) < 0 ||
	    save_ucx_file(record->variables.values, error) < 0 ||
	    save_nccl_file(record->variables.values, error) < 0)
		return -1;
	return format_save(&record_file_format, RECORD_PATH, record, error);
}
