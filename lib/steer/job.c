#include "steer/job.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/text.h"

static struct phrase mark_of(enum variable variable, const char *value)
{
	struct phrase mark;

	text_format(mark.text, sizeof(mark.text), "%s:%08" PRIx32, variable_table[variable].name,
		    text_hash(HASH_START, value, strlen(value)));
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

/* Of an inherited variable, the part that was the user's before we added to it. For the caller to free, or NULL. */
static char *users_part(char *const environment[], enum variable variable)
{
	const char *value = text_variable(environment, variable_table[variable].name);
	const char *ours = value && variable == VAR_OMPI_TUNE_FILE ? strrchr(value, ',') : NULL;

	return ours ? strndup(value, (size_t)(ours - value)) : NULL;
}

unsigned steer_job_inherited(char *const environment[], struct variables *users_parts)
{
	unsigned inherited = 0;

	for (enum variable variable = 0; variable < VAR_COUNT; variable++) {
		if (steer_job_inherits(environment, variable)) {
			inherited |= 1U << variable;
			users_parts->values[variable] = users_part(environment, variable);
		}
	}
	return inherited;
}

bool steer_job_bans_tcp(const struct steer_job *job)
{
	return job->mode == MODE_STRICT && job->multi_node;
}

static void choose(const struct steer_job *job, const struct variables *node, struct variables *chosen,
		   enum variable variable)
{
	bool bans_tcp = variable_table[variable].purpose == PURPOSE_NO_TCP;

	if (bans_tcp && !steer_job_bans_tcp(job))
		return;
	variable_set(chosen, variable, node->values[variable]);
	if (bans_tcp)
		combine_variable(chosen, variable, &(struct choices){ .files = job->site });
	combine_variable(chosen, variable, &job->user);
}

/* Unsets a list. Returns whether the node's file can stand in for it: not if the job had added to it. */
static bool withdraw(const struct variables *node, struct variables *chosen, enum variable list)
{
	bool same = chosen->values[list] && strcmp(chosen->values[list], node->values[list]) == 0;

	variable_set(chosen, list, NULL);
	return same;
}

/* Open MPI takes several tune files, of which the first wins. */
static void add_tune_file(const struct steer_job *job, struct variables *chosen)
{
	const char *theirs = text_variable(job->user.environment, variable_table[VAR_OMPI_TUNE_FILE].name);
	char *both;

	if (!theirs) {
		variable_set(chosen, VAR_OMPI_TUNE_FILE, job->tune_file);
	} else if (*theirs && !text_list_has(theirs, job->tune_file, strlen(job->tune_file)) &&
		   asprintf(&both, "%s,%s", theirs, job->tune_file) >= 0) {
		variable_set(chosen, VAR_OMPI_TUNE_FILE, both);
		free(both);
	}
}

static void add_ucx_folder(const struct steer_job *job, struct variables *chosen)
{
	if (text_variable(job->user.environment, variable_table[VAR_UCX_CONFIG_FOLDER].name))
		return;
	variable_set(chosen, VAR_UCX_CONFIG_FOLDER, job->ucx_folder);

	/* UCX 1.13 reads the folder, and then has every rank warn on stdout that its variable is unused. */
	variable_set(chosen, VAR_UCX_WARN_UNUSED, "n");
	combine_variable(chosen, VAR_UCX_WARN_UNUSED, &job->user);
}

void steer_job_choose(const struct steer_job *job, const struct variables *node, struct variables *chosen,
		      char mark[MARK_SIZE])
{
	mark[0] = '\0';
	if (job->mode == MODE_OFF)
		return;
	for (enum variable variable = 0; variable < VAR_COUNT; variable++)
		choose(job, node, chosen, variable);

	/* pml=cm aborts where the job's own choice of MTL leaves it none. */
	if (!chosen->values[VAR_OMPI_MTL])
		variable_set(chosen, VAR_OMPI_PML, NULL);

	/* A list copied from here to every rank could exclude another node's only good port. */
	if (job->multi_node && job->launches) {
		if (withdraw(node, chosen, VAR_OPENIB_EXCLUDE))
			add_tune_file(job, chosen);
		if (withdraw(node, chosen, VAR_UCX_DEVICES))
			add_ucx_folder(job, chosen);
		variable_set(chosen, VAR_NCCL_HCA, NULL);
	}
	for (enum variable variable = 0; variable < VAR_COUNT; variable++)
		if (chosen->values[variable])
			text_append(mark, MARK_SIZE, "%s%s", mark[0] ? "," : "",
				    mark_of(variable, chosen->values[variable]).text);
}
