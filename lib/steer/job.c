#include "steer/job.h"

#include <inttypes.h>
#include <string.h>

#include "util/text.h"

/* FNV-1a */
static uint32_t digest(const char *value)
{
	uint32_t hash = 2166136261U;

	for (; *value; value++)
		hash = (hash ^ (unsigned char)*value) * 16777619U;
	return hash;
}

static struct phrase mark_of(enum variable variable, const char *value)
{
	struct phrase mark;

	text_format(mark.text, sizeof(mark.text), "%s:%08" PRIx32, variable_table[variable].name, digest(value));
	return mark;
}

bool steer_job_inherits(char *const environment[], enum variable variable)
{
	const char *marks = text_variable(environment, MARK_VARIABLE);
	const char *value = marks ? text_variable(environment, variable_table[variable].name) : NULL;

	if (!value)
		return false;
	struct phrase mark = mark_of(variable, value);
	return text_list_has(marks, mark.text, strlen(mark.text));
}

/* The node's file can stand in for a list only if the job's own settings left that list as it was. */
static void use_carrier(const struct steer_job *job, const struct variables *node, struct variables *chosen,
			enum variable list, enum variable carrier, const char *path)
{
	if (chosen->values[list] && strcmp(chosen->values[list], node->values[list]) == 0) {
		variable_set(chosen, carrier, path);
		combine_variable(chosen, carrier, &job->surroundings);
	}
	variable_set(chosen, list, NULL);
}

void steer_job_choose(const struct steer_job *job, const struct variables *node, struct variables *chosen,
		      char mark[MARK_SIZE])
{
	mark[0] = '\0';
	if (job->mode == MODE_OFF)
		return;
	for (enum variable variable = 0; variable < VAR_COUNT; variable++) {
		bool bans_tcp = variable_table[variable].purpose == PURPOSE_NO_TCP;

		if (bans_tcp && (job->mode != MODE_STRICT || !job->multi_node))
			continue;
		variable_set(chosen, variable, node->values[variable]);

		/* The others met the site's files when the record was made; these are too rarely needed for that.
		 */
		if (bans_tcp)
			combine_variable(chosen, variable,
					 &(struct surroundings){ .find = job->surroundings.find });
		combine_variable(chosen, variable, &job->surroundings);
	}

	/* A list copied from here to every rank could exclude another node's only good port. */
	if (job->multi_node && job->launches) {
		use_carrier(job, node, chosen, VAR_OPENIB_EXCLUDE, VAR_OMPI_TUNE_FILE, job->tune_file);
		use_carrier(job, node, chosen, VAR_UCX_DEVICES, VAR_UCX_CONFIG_FOLDER, job->ucx_folder);
		variable_set(chosen, VAR_NCCL_HCA, NULL);
	}
	for (enum variable variable = 0; variable < VAR_COUNT; variable++)
		if (chosen->values[variable])
			text_append(mark, MARK_SIZE, "%s%s", mark[0] ? "," : "",
				    mark_of(variable, chosen->values[variable]).text);
}
