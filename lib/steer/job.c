#include "steer/job.h"

#include <inttypes.h>

/* This item of MARK_VARIABLE says that the step could run mpirun, and that its node has one of `rail_lists`. */
#define LAUNCHER_MARK "launcher"

/* These libraries expect every rank to have the same rails. */
static const enum variable rail_lists[] = { VAR_NCCL_HCA, VAR_NVSHMEM_HCA, VAR_PSM3_NIC };

static struct phrase mark_of(enum variable variable, const char *value)
{
	return text_phrase("%s:%08" PRIx32, variable_table[variable].name,
			   text_hash(HASH_START, value, strlen(value)));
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

enum first_node steer_job_first_node(char *const environment[])
{
	const char *marks = text_variable(environment, MARK_VARIABLE);

	if (!marks || !text_list_has(marks, LAUNCHER_MARK, strlen(LAUNCHER_MARK)))
		return FIRST_NODE_NEEDS_NOTHING;
	return steer_job_inherits(environment, VAR_NCCL_FILE) ? FIRST_NODE_HAS_NCCL_FILE : FIRST_NODE_HAS_NO_LIST;
}

bool steer_job_bans_tcp(const struct steer_job *job)
{
	return job->mode == MODE_STRICT && job->multi_node;
}

/* Slurm's --container and the options of pyxis and Shifter each set a variable, and so does a running Apptainer. */
bool steer_job_names_container(char *const environment[])
{
	static const char *const marks[] = { "slurm_container", "apptainer_container", "singularity_container",
					     "pyxis_", "shifter_" };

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

/* Over ssh, mpirun passes on only Open MPI's own variables, so just its own node's ranks would get any other. */
static bool may_launch_over_ssh(const struct steer_job *job)
{
	const char *launcher = combine_their_value(&job->user, job->site, VAR_OMPI_LAUNCHER);

	return job->user.script.names_ssh || (launcher && strcmp(launcher, "slurm") != 0);
}

static void leave_out(struct steer_choice *choice, enum variable variable, const char *reason)
{
	if (choice->variables.values[variable])
		choice->left_out[variable] = reason;
	variable_set(&choice->variables, variable, NULL);
}

/* Sets a variable, unless the job has chosen otherwise. */
static void offer(const struct steer_job *job, struct steer_choice *choice, enum variable variable,
		  const char *value)
{
	variable_set(&choice->variables, variable, value);
	combine_variable(&choice->variables, variable, &job->user);
}

static void choose(const struct steer_job *job, const struct variables *node, struct steer_choice *choice,
		   enum variable variable)
{
	struct variables *chosen = &choice->variables;
	bool bans_tcp = variable_table[variable].purpose == PURPOSE_NO_TCP;

	if (variable_table[variable].purpose == PURPOSE_READ || (bans_tcp && !steer_job_bans_tcp(job)))
		return;
	variable_set(chosen, variable, node->values[variable]);
	if (job->is_unread)
		leave_out(choice, variable, job->user.doubt);
	if (bans_tcp && chosen->values[variable])
		choice->left_out[variable] =
			combine_variable(chosen, variable, &(struct choices){ .files = job->site });
	if (chosen->values[variable])
		choice->left_out[variable] = combine_variable(chosen, variable, &job->user);
}

/* Whether the job's list is the node's, with nothing merged in. Only then can the node's file stand for it. */
static bool is_nodes_own(const struct variables *node, const struct variables *chosen, enum variable list)
{
	return chosen->values[list] && strcmp(chosen->values[list], node->values[list]) == 0;
}

/* The tune file holds all of the node's lists for Open MPI, so a job gets it only if it would get each of them. */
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
 * mpirun copies its variables to every rank, and a list of this node's could exclude another's only good port. So
 * the lists give way to the names of files, in which each node keeps its own.
 */
static void use_files(const struct steer_job *job, const struct variables *node, struct steer_choice *choice)
{
	const struct variables *chosen = &choice->variables;

	/* Where one tune file is missing, Open MPI warns on every rank and drops the whole list of them. */
	if (tune_file_suits(node, chosen) && !may_enter_container(job))
		offer(job, choice, VAR_OMPI_TUNE_FILE, job->tune_file);
	if (is_nodes_own(node, chosen, VAR_UCX_DEVICES))
		offer(job, choice, VAR_UCX_CONFIG_FOLDER, job->ucx_folder);

	/* UCX 1.13 reads the folder, and then has every rank warn on stdout that its variable is unused. */
	if (chosen->values[VAR_UCX_CONFIG_FOLDER])
		offer(job, choice, VAR_UCX_WARN_UNUSED, "n");
	if (is_nodes_own(node, chosen, VAR_NCCL_HCA) && !may_launch_over_ssh(job))
		offer(job, choice, VAR_NCCL_FILE, job->nccl_file);
	for (enum variable variable = 0; variable < VAR_COUNT; variable++) {
		enum library library = variable_table[variable].library;
		bool is_in_file = (library == LIBRARY_OPEN_MPI && chosen->values[VAR_OMPI_TUNE_FILE]) ||
				  (library == LIBRARY_UCX && chosen->values[VAR_UCX_CONFIG_FOLDER]) ||
				  (library == LIBRARY_NCCL && chosen->values[VAR_NCCL_FILE]);

		if (variable_table[variable].purpose == PURPOSE_PORTS)
			leave_out(choice, variable, is_in_file ? NULL : "mpirun would copy it to other nodes");
	}
}

/* NCCL before 2.23 ignores NCCL_CONF_FILE, so the other nodes get the file too: all ranks have a list, or none. */
static void follow_first_node(const struct steer_job *job, struct steer_choice *choice)
{
	for (size_t i = 0; i < ARRAY_SIZE(rail_lists); i++)
		leave_out(choice, rail_lists[i], "the ranks on mpirun's own node have none");
	if (job->first_node == FIRST_NODE_HAS_NCCL_FILE) {
		variable_set(&choice->variables, VAR_NCCL_FILE, job->nccl_file);
		choice->left_out[VAR_NCCL_HCA] = NULL;
	}
}

static void write_mark(const struct steer_job *job, const struct variables *node, struct steer_choice *choice)
{
	char *mark = choice->mark;

	for (size_t i = 0; i < ARRAY_SIZE(rail_lists); i++)
		if (job->multi_node && job->launches && node->values[rail_lists[i]])
			text_copy(mark, MARK_SIZE, LAUNCHER_MARK);
	for (enum variable variable = 0; variable < VAR_COUNT; variable++)
		if (choice->variables.values[variable])
			text_append(mark, MARK_SIZE, "%s%s", mark[0] ? "," : "",
				    mark_of(variable, choice->variables.values[variable]).text);
}

void steer_job_choose(const struct steer_job *job, const struct variables *node, struct steer_choice *choice)
{
	char *const *chosen = choice->variables.values;

	if (job->mode == MODE_OFF)
		return;
	for (enum variable variable = 0; variable < VAR_COUNT; variable++)
		choose(job, node, choice, variable);

	/* Open MPI aborts if pml=cm finds no MTL, so our PML is set only together with our MTL. */
	if (!chosen[VAR_OMPI_MTL])
		leave_out(choice, VAR_OMPI_PML, choice->left_out[VAR_OMPI_MTL]);
	if (chosen[VAR_NCCL_NET] && may_load_nccl_plugin(job))
		leave_out(choice, VAR_NCCL_NET, "it would turn off a network plugin that NCCL may load");
	if (may_enter_container(job))
		leave_out(choice, VAR_OPENIB_EXCLUDE,
			  "a container may have an include list, beside which Open MPI aborts");
	if (job->multi_node && job->launches)
		use_files(job, node, choice);
	else if (job->first_node != FIRST_NODE_NEEDS_NOTHING)
		follow_first_node(job, choice);
	if (!chosen[VAR_UCX_DEVICES])
		variable_set(&choice->variables, VAR_UCX_WARN_INVALID, NULL);

	/* An image without verbs providers has none of the list's ports, and UCX would warn of them on stdout. */
	if (may_enter_container(job) && (chosen[VAR_UCX_DEVICES] || chosen[VAR_UCX_CONFIG_FOLDER]))
		offer(job, choice, VAR_UCX_WARN_INVALID, "n");
	choice->left_out[VAR_UCX_WARN_INVALID] = NULL; /* it steers nothing */
	if (!node->values[VAR_UCX_DEVICES] && (node->values[VAR_OPENIB_EXCLUDE] || node->values[VAR_NCCL_HCA]))
		choice->left_out[VAR_UCX_DEVICES] = "the site has chosen otherwise, or UCX could not take the list";
	write_mark(job, node, choice);
}

void steer_job_explain(const struct steer_job *job, const struct steer_choice *choice, char *text, size_t size)
{
	const char *const *why = choice->left_out;
	unsigned told = 0;

	text[0] = '\0';
	for (enum variable first = 0; first < VAR_COUNT; first++) {
		if (!why[first] || told & 1U << first)
			continue;
		text_append(text, size, "%s no %s", text[0] ? ";" : "this step gets", variable_table[first].name);
		for (enum variable variable = first + 1; variable < VAR_COUNT; variable++) {
			if (why[variable] && strcmp(why[variable], why[first]) == 0) {
				text_append(text, size, " or %s", variable_table[variable].name);
				told |= 1U << variable;
			}
		}
		text_append(text, size, ", as %s", why[first]);
	}
	if (job->user.script.cleans_environment && variable_libraries(&choice->variables, true))
		text_append(text, size, "%s%s", text[0] ? "; " : "", CLEANED_CONTAINER);
}
