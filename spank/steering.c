#include "plugin.h"
#include "state/record_file.h"

#define MPI_DAEMONS "orted,prted"

/* Slurm takes the other plugins' options out of the environment after its first hook, so this looks before. */
void steering_look_early(spank_t spank)
{
	const char *mounts =
		text_variable(step_info_environment(spank), "_SLURM_SPANK_OPTION_pyxis_container_mounts");

	step.has_container_option = steer_job_names_container(step_info_environment(spank));
	if (mounts)
		spank_setenv(spank, MOUNTS_VARIABLE, mounts, 1);
}

static void drop_inherited(spank_t spank)
{
	for (enum variable variable = 0; variable < VAR_COUNT; variable++)
		if (steer_job_inherits(step_info_environment(spank), variable))
			spank_unsetenv(spank, variable_table[variable].name);
	spank_unsetenv(spank, MARK_VARIABLE);
}

/* On a healthy node an auto step asks for nothing, and so no file of the user's is touched. */
static struct job_files_request files_needed(spank_t spank, const struct steer_job *job,
					     const struct admission_step *info)
{
	unsigned steered = variable_libraries(&step.record.variables, steer_job_bans_tcp(job));
	struct job_files_request request = { .environment = job->user.environment };

	if (job->mode == MODE_OFF)
		return request;
	request.libraries = steered | gid_index_libraries(&step.record, job);
	request.finds_nccl_plugin = steer_job_bans_tcp(job);
	if (steered || steer_job_bans_tcp(job) || admission_finds_mistake(&step.record, info))
		request.line = step_info_command_line(spank);
	return request;
}

static void apply(spank_t spank, const struct steer_choice *choice)
{
	spank_unsetenv(spank, LAUNCHER_VARIABLE);
	spank_unsetenv(spank, MOUNTS_VARIABLE);
	for (enum variable variable = 0; variable < VAR_COUNT; variable++)
		if (choice->variables.values[variable])
			spank_setenv(spank, variable_table[variable].name, choice->variables.values[variable], 1);
	if (choice->mark[0])
		spank_setenv(spank, MARK_VARIABLE, choice->mark, 1);
}

static void decide_and_steer(spank_t spank, struct admission *admission, struct steer_choice *choice,
			     char left_out[LINE_SIZE])
{
	enum first_node first_node =
		step.is_mpi_daemon ? steer_job_first_node(step_info_environment(spank)) : FIRST_NODE_NEEDS_NOTHING;
	struct job_files files;
	struct error error;

	drop_inherited(spank);
	struct admission_step info = step_info_describe(spank);
	struct steer_job job = {
		.user.environment = step_info_environment(spank),
		.mode = step.mode.kind,
		.multi_node = info.multi_node_job,
		.first_node = first_node,
		.tune_file = TUNE_FILE,
		.ucx_folder = UCX_FOLDER,
		.nccl_file = NCCL_FILE,
	};
	struct job_files_request request = files_needed(spank, &job, &info);
	bool is_read = job_files_read(&request, &files, &error) == 0;

	files.script.changes_libraries |= !is_read || step_info_is_prompt(spank);
	files.script.enters_container |= step.has_container_option;
	job.user.files = &files.user;
	job.user.script = files.script;
	job.user.doubt = error.text;
	job.site = &files.site;
	job.is_unread = !is_read;
	job.launches = step_info_launches(spank, &files.script);
	step_info_allow_for(spank, &files.script, &info);
	admission_decide(&step.record, &step.job_file.state, &info, admission);
	gid_index_advise(&step.record, &job, admission);
	steer_job_choose(&job, &step.record.variables, choice);
	steer_job_explain(&job, choice, left_out, LINE_SIZE);
	if (!is_read && variable_libraries(&step.record.variables, steer_job_bans_tcp(&job)))
		admission_add_line(admission, TOPIC_UNSTEERED, "this step is not steered, as %s", error.text);
	else if (steer_job_bans_tcp(&job) && files.script.cleans_environment)
		admission_add_line(admission, TOPIC_UNSTEERED, CLEANED_CONTAINER);
	job_files_clear(&files);
}

static void tell_settings(const struct variables *chosen)
{
	char line[LINE_SIZE];
	const char *lead = "; set ";

	text_format(line, sizeof(line), "verdict %s, mode %s", code_verdict_name(step.record.severity),
		    mode_name(step.mode));
	for (enum variable variable = 0; variable < VAR_COUNT; variable++) {
		if (chosen->values[variable]) {
			text_append(line, sizeof(line), "%s%s=%s", lead, variable_table[variable].name,
				    chosen->values[variable]);
			lead = " ";
		}
	}
	text_append(line, sizeof(line), "%s", lead[0] == ';' ? "; nothing set" : "");
	step_tell(line);
}

/* With the user's rights: sets the variables, tells the user, and decides whether the tasks may start. */
void steering_apply(spank_t spank)
{
	struct steer_choice choice = { 0 };
	char left_out[LINE_SIZE];
	struct admission admission;

	if (!step.prepared)
		return;
	step.is_mpi_daemon = step_info_runs(spank, MPI_DAEMONS);
	decide_and_steer(spank, &admission, &choice, left_out);
	apply(spank, &choice);

	uint32_t wanted = admission.topics | (uint32_t)step.mode.verbose << TOPIC_SETTINGS;
	uint32_t untold = job_file_claim(&step.job_file, wanted);
	job_file_close(&step.job_file);
	for (enum topic topic = 0; topic < TOPIC_COUNT; topic++)
		if (untold & admission.topics & 1U << topic)
			step_tell(admission.lines[topic]);
	if (untold & 1U << TOPIC_SETTINGS)
		tell_settings(&choice.variables);
	if (step.mode.verbose && left_out[0])
		step_tell(left_out);
	if (admission.refusal[0])
		step_refuse(admission.refusal);
	variable_clear_all(&choice.variables);
	record_clear(&step.record);
}

static void take_back(spank_t spank, const char *name)
{
	char line[LINE_SIZE];
	int task = 0;

	spank_unsetenv(spank, name);
	spank_get_item(spank, S_TASK_ID, &task);
	text_format(line, sizeof(line), "this step gets no %s, as its container sets its own", name);
	if (step.mode.verbose && task == 0)
		step_tell(line);
}

/*
 * A plugin such as pyxis creates its container in this hook, and enters it. If it is listed before us, the paths
 * now lead to the image's files and to its mounts. So each task takes back a list that would replace one in those.
 */
void steering_yield_to_image(spank_t spank)
{
	struct job_files_request request = { step_info_environment(spank), .line = step_info_command_line(spank) };
	struct job_files files;
	unsigned lists = 0;

	for (enum variable variable = 0; step.prepared && step.has_container_option && variable < VAR_COUNT;
	     variable++) {
		if (variable_table[variable].purpose == PURPOSE_PORTS &&
		    steer_job_inherits(request.environment, variable)) {
			lists |= 1U << variable;
			request.libraries |= 1U << variable_table[variable].library;
		}
	}
	if (!lists || job_files_read(&request, &files, IGNORED) < 0)
		return;
	for (enum variable variable = 0; variable < VAR_COUNT; variable++)
		if (lists & 1U << variable &&
		    (files.site.variables.values[variable] || files.user.variables.values[variable] ||
		     files.script.assigns[variable]))
			take_back(spank, variable_table[variable].name);
	job_files_clear(&files);
}
