#include "steer/job.h"

#include <inttypes.h>
#include <string.h>

#include "util/macros.h"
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

/*
 * A job that began under an earlier release may have our tune file behind its user's. Returns those to free, or
 * NULL.
 */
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

/* Slurm's --container, the options of pyxis and Shifter, and Apptainer's inside all leave such a variable. */
bool steer_job_names_container(char *const environment[])
{
	static const char *const marks[] = { "_container", "pyxis_", "shifter_" };

	for (char *const *entry = environment; *entry; entry++) {
		char name[128];

		text_format(name, sizeof(name), "%.*s", (int)strcspn(*entry, "="), *entry);
		for (size_t i = 0; i < ARRAY_SIZE(marks); i++)
			if (strcasestr(name, marks[i]))
				return true;
	}
	return false;
}

static bool may_enter_container(const struct steer_job *job)
{
	return job->user.script.enters_container || steer_job_names_container(job->user.environment);
}

static bool may_load_nccl_plugin(const struct steer_job *job)
{
	const char *plugin = combine_their_value(&job->user, job->site, VAR_NCCL_NET_PLUGIN);
	const char *collnet = combine_their_value(&job->user, job->site, VAR_NCCL_COLLNET);
	const char *preload = text_variable(job->user.environment, "LD_PRELOAD");

	return (plugin && strcasecmp(plugin, "none") != 0) || (collnet && strcmp(collnet, "0") != 0) ||
	       (preload && strstr(preload, "ccl-net")) || job->user.files->has_nccl_plugin ||
	       job->user.script.changes_libraries || may_enter_container(job);
}

static void choose(const struct steer_job *job, const struct variables *node, struct variables *chosen,
		   enum variable variable)
{
	bool bans_tcp = variable_table[variable].purpose == PURPOSE_NO_TCP;

	if (variable_table[variable].purpose == PURPOSE_READ || (bans_tcp && !steer_job_bans_tcp(job)))
		return;
	variable_set(chosen, variable, node->values[variable]);
	if (bans_tcp)
		combine_variable(chosen, variable, &(struct choices){ .files = job->site });
	combine_variable(chosen, variable, &job->user);
}

/* Whether the node's file can stand in for the job's list: not if the job has dropped it or added to it. */
static bool is_nodes_own(const struct variables *node, const struct variables *chosen, enum variable list)
{
	return chosen->values[list] && strcmp(chosen->values[list], node->values[list]) == 0;
}

/* The tune file has all of Open MPI's lists, so it must suit the job in each. */
static bool tune_file_suits(const struct variables *node, const struct variables *chosen)
{
	bool suits = false;

	for (enum variable variable = 0; variable < VAR_COUNT; variable++) {
		if (!variable_is_tuned(variable) || !node->values[variable])
			continue;
		if (!is_nodes_own(node, chosen, variable))
			return false;
		suits = true;
	}
	return suits;
}

/*
 * Where one tune file is missing, Open MPI warns on every rank and drops the whole list. So ours never joins the
 * user's, and stays out of containers.
 */
static void add_tune_file(const struct steer_job *job, struct variables *chosen)
{
	if (!text_variable(job->user.environment, variable_table[VAR_OMPI_TUNE_FILE].name) &&
	    !may_enter_container(job))
		variable_set(chosen, VAR_OMPI_TUNE_FILE, job->tune_file);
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

	/* NCCL_NET=IB rules out every network plugin, and with them SHARP. */
	if (chosen->values[VAR_NCCL_NET] && may_load_nccl_plugin(job))
		variable_set(chosen, VAR_NCCL_NET, NULL);

	/* A list copied from here to every rank could exclude another node's only good port. */
	if (job->multi_node && job->launches) {
		if (tune_file_suits(node, chosen))
			add_tune_file(job, chosen);
		if (is_nodes_own(node, chosen, VAR_UCX_DEVICES))
			add_ucx_folder(job, chosen);
		for (enum variable variable = 0; variable < VAR_COUNT; variable++)
			if (variable_table[variable].purpose == PURPOSE_PORTS)
				variable_set(chosen, variable, NULL);
	}
	if (!chosen->values[VAR_UCX_DEVICES])
		variable_set(chosen, VAR_UCX_WARN_INVALID, NULL);
	for (enum variable variable = 0; variable < VAR_COUNT; variable++)
		if (chosen->values[variable])
			text_append(mark, MARK_SIZE, "%s%s", mark[0] ? "," : "",
				    mark_of(variable, chosen->values[variable]).text);
}
