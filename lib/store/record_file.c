#include "store/record_file.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "util/file.h"

#define RECORD_PATH RUN_FOLDER "/record"
#define RECORD_LIMIT (1 << 20)

static void write_record(const void *object, FILE *out)
{
	const struct record *record = object;

	fprintf(out, "taken\t%s\t%" PRId64 "\t%s\n", record->taken.boot, record->taken.uptime, record->node);
	fprintf(out, "verdict\t%d\t%d\t%d\t%s\n", record->severity, record->usable, record->single_node_only,
		record->summary);
	fprintf(out, "psm\t%d\t%s\n", record->true_scale, record->renamed);
	for (int variable = 0; variable < VAR_COUNT; variable++)
		if (record->variables.values[variable])
			fprintf(out, "%s\t%s\n", variable_table[variable].name, record->variables.values[variable]);
}

static void read_line(void *object, const char *tag, struct fields *fields)
{
	struct record *record = object;
	int variable = variable_find(tag);

	if (variable >= 0) {
		variable_set(&record->variables, variable, format_field(fields));
	} else if (strcmp(tag, "taken") == 0) {
		format_text(fields, record->taken.boot, sizeof(record->taken.boot));
		record->taken.uptime = format_amount(fields);
		format_text(fields, record->node, sizeof(record->node));
	} else if (strcmp(tag, "verdict") == 0) {
		record->severity = (enum severity)format_number(fields, SEVERITY_NOTE, SEVERITY_FAIL);
		record->usable = format_flag(fields);
		record->single_node_only = format_flag(fields);
		format_text(fields, record->summary, sizeof(record->summary));
	} else if (strcmp(tag, "psm") == 0) {
		record->true_scale = format_flag(fields);
		format_text(fields, record->renamed, sizeof(record->renamed));
	} else {
		fields->bad = true;
	}
}

const struct format record_file_format = { "record", 1, RECORD_LIMIT, write_record, read_line };

int record_file_load(struct record *record, struct error *error)
{
	record_clear(record);
	if (format_load(&record_file_format, RECORD_PATH, record, error) == LOAD_OK)
		return 0;
	record_clear(record);
	return -1;
}

/* With no list the file is empty, not missing: Open MPI warns of a missing one on every rank. */
static int save_list(const char *path, const char *before, const char *list, struct error *error)
{
	char *text;

	if (asprintf(&text, "%s%s%s", list ? before : "", list ? list : "", list ? "\n" : "") < 0)
		return error_system(error, "write", path);
	int result = file_update(path, text, strlen(text), error);
	free(text);
	return result;
}

int record_file_save(const struct record *record, struct error *error)
{
	char *const *values = record->variables.values;

	if (save_list(TUNE_FILE, "--mca btl_openib_if_exclude ", values[VAR_OPENIB_EXCLUDE], error) < 0 ||
	    save_list(UCX_FOLDER "/ucx.conf", "UCX_NET_DEVICES=", values[VAR_UCX_DEVICES], error) < 0)
		return -1;
	return format_save(&record_file_format, RECORD_PATH, record, error);
}
