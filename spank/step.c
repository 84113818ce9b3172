#include "step.h"

#include <inttypes.h>
#include <string.h>

#include "option.h"
#include "settings/job_files.h"
#include "state/job_file.h"
#include "state/record_file.h"
#include "steer/gid_index.h"
#include "steer/job.h"
#include "step_hold.h"
#include "step_worker.h"
#include "util/file.h"

#define RECORD_LIFE MINUTE
#define LINE_SIZE 4096

static struct {
	bool prepared, refused;
	char hold_said[WORKER_SAID_SIZE];
	bool has_container_option;
	bool output_is_discarded; /* its output is thrown away, so its lines go through the controller */
	uint32_t job, id;
	enum step_kind kind;
	struct mode mode;
	struct record record;
	struct job_state job_state;
	int job_states; /* opened as root, for use after the user's ids have been taken */
} step;

static void forget_node(const char *why)
{
	record_clear(&step.record);
	text_format(step.record.summary, sizeof(step.record.summary), "ib:%s node could not be checked: %s",
		    code_table[CODE_UNREADABLE].name, why);
}

/* A record made under another name has another node's config lines in it. */
static bool is_this_nodes(const struct record *record)
{
	return !step_worker_node() || strcmp(record->node, step_worker_node()) == 0;
}

/* A step that may be refused is judged on a check of its own, so that a node that has been mended lets it run. */
static void load_record(void)
{
	struct moment start = clock_moment();
	struct error error;

	int64_t age = record_file_load(&step.record, &error) < 0 ? -1 : clock_between(&step.record.taken, &start);
	if (age >= 0 && age <= RECORD_LIFE && is_this_nodes(&step.record) && step.mode.kind != MODE_STRICT &&
	    !step.record.single_node_only)
		return;
	if (step_worker_run(step.job, WORKER_COMMAND(WORKER_REFRESH), &error) < 0 ||
	    record_file_load(&step.record, &error) < 0)
		forget_node(error.text);
	else if (clock_between(&start, &step.record.taken) < 0)
		forget_node("its record could not be renewed");
}

void step_look_early(spank_t spank)
{
	step.has_container_option = steer_job_names_container(step_info_environment(spank));
}

void step_prepare(spank_t spank)
{
	struct error ignored; /* without a job state, a message is merely told again */

	if (spank_get_item(spank, S_JOB_ID, &step.job) != ESPANK_SUCCESS ||
	    spank_get_item(spank, S_JOB_STEPID, &step.id) != ESPANK_SUCCESS)
		return;
	step.kind = step_info_kind(spank, step.id);
	if (step.kind == KIND_EXTERN || step.job >= FIRST_UNALLOCATED_JOB)
		return;
	step.job_states = job_state_file_open(&ignored);
	job_state_file_load(step.job_states, step.job, &step.job_state);

	/* What the prolog saw for any other step may have been an earlier srun's own option. */
	step.mode = option_receive(spank, step_info_environment(spank),
				   step.kind == KIND_BATCH ? step.job_state.mode : "");
	if (step.mode.requeue && !step.job_state.may_restart) {
		step.job_state.may_restart = true;
		job_state_file_save(step.job_states, &step.job_state, &ignored);
	}
	step.refused = step.kind == KIND_BATCH && step_hold_stops(spank, step.job, step.mode, step.hold_said);
	if (step.refused || step.kind == KIND_CHECK)
		return;
	load_record();
	if (gate_keeps_refusal(&step.record, &step.job_state) &&
	    step_worker_run(step.job, WORKER_COMMAND(WORKER_REVIEW_REFUSAL), &ignored) == 0)
		job_state_file_load(step.job_states, step.job, &step.job_state);
	step.prepared = true;
}

static void tell(const char *text)
{
	char line[LINE_SIZE];
	struct error ignored;

	text_format(line, sizeof(line), "ib-check: %s: %s", step_worker_node() ? step_worker_node() : "this node",
		    text);
	slurm_spank_log("%s", line);
	if (step.output_is_discarded)
		step_worker_run(step.job, WORKER_COMMAND(WORKER_NOTIFY, line), &ignored);
}

static void set(spank_t spank, const char *name, const char *value)
{
	if (value)
		spank_setenv(spank, name, value, 1);
	else
		spank_unsetenv(spank, name);
}

static void drop_inherited(spank_t spank)
{
	struct variables users = { 0 };
	unsigned inherited = steer_job_inherited(step_info_environment(spank), &users);

	for (enum variable variable = 0; variable < VAR_COUNT; variable++)
		if (inherited & 1U << variable)
			set(spank, variable_table[variable].name, users.values[variable]);
	set(spank, MARK_VARIABLE, NULL);
	variable_clear_all(&users);
}

static bool has_port_list(void)
{
	for (enum variable variable = 0; variable < VAR_COUNT; variable++)
		if (variable_table[variable].purpose == PURPOSE_PORTS && step.record.variables.values[variable])
			return true;
	return false;
}

/* On a healthy node an auto step asks for nothing, and so no file of the user's is touched. */
static struct job_files_request files_needed(spank_t spank, const struct steer_job *job,
					     const struct gate_step *info)
{
	unsigned steered = variable_libraries(&step.record.variables, steer_job_bans_tcp(job));
	struct job_files_request request = { .environment = job->user.environment };

	if (job->mode == MODE_OFF)
		return request;
	request.libraries = steered | gid_index_libraries(&step.record, job);
	request.finds_nccl_plugin = steer_job_bans_tcp(job);
	if (has_port_list() || steer_job_bans_tcp(job) || gate_finds_mistake(&step.record, info))
		request.line = step_info_command_line(spank);
	return request;
}

static void apply(spank_t spank, const struct steer_job *job, struct variables *chosen)
{
	char mark[MARK_SIZE];

	steer_job_choose(job, &step.record.variables, chosen, mark);
	for (enum variable variable = 0; variable < VAR_COUNT; variable++)
		if (chosen->values[variable])
			spank_setenv(spank, variable_table[variable].name, chosen->values[variable], 1);
	if (mark[0])
		spank_setenv(spank, MARK_VARIABLE, mark, 1);
}

/* Where the user's files could not be read, any variable might undo a choice of theirs, so none is set. */
static void decide_and_steer(spank_t spank, struct gate *gate, struct variables *chosen)
{
	struct gate_step info = { .mode = step.mode.kind };
	struct job_files files;
	struct error error;

	step_info_describe(spank, step.kind, &info);
	struct steer_job job = {
		.user.environment = step_info_environment(spank),
		.mode = step.mode.kind,
		.multi_node = info.multi_node_job,
		.tune_file = TUNE_FILE,
		.ucx_folder = UCX_FOLDER,
	};
	struct job_files_request request = files_needed(spank, &job, &info);
	bool is_read = job_files_read(&request, &files, &error) == 0;

	files.script.changes_libraries |= !is_read || step_info_is_prompt(spank, step.kind);
	files.script.enters_container |= step.has_container_option;
	job.user.files = &files.user;
	job.user.script = files.script;
	job.site = &files.site;
	job.launches = step_info_launches(spank, step.kind, &files.script);
	step_info_allow_for(spank, &files.script, &info);
	gate_decide(&step.record, &step.job_state, &info, gate);
	gid_index_advise(&step.record, &job, gate);
	if (is_read)
		apply(spank, &job, chosen);
	else if (variable_libraries(&step.record.variables, steer_job_bans_tcp(&job)))
		text_format(gate_add_line(gate, TOPIC_UNSTEERED), GATE_LINE_SIZE, "this step is not steered, as %s",
			    error.text);
	job_files_clear(&files);
}

static void tell_settings(const struct variables *chosen)
{
	char line[LINE_SIZE];
	const char *lead = "; set ";

	text_format(line, sizeof(line), "verdict %s, mode %s", code_verdict_name(step.record.severity),
		    mode_name((struct mode){ .kind = step.mode.kind }));
	for (enum variable variable = 0; variable < VAR_COUNT; variable++) {
		if (chosen->values[variable]) {
			text_append(line, sizeof(line), "%s%s=%s", lead, variable_table[variable].name,
				    chosen->values[variable]);
			lead = " ";
		}
	}
	text_append(line, sizeof(line), "%s", lead[0] == ';' ? "; nothing set" : "");
	tell(line);
}

static void refuse(const char *why)
{
	struct phrase name;
	struct error error;

	/* A script's step has one node, and its job ends with it. */
	if (step.kind == KIND_TASKS)
		text_format(name.text, sizeof(name.text), "%" PRIu32, step.id);
	else
		text_copy(name.text, sizeof(name.text), step.kind == KIND_BATCH ? "batch" : "interactive");
	step.refused = true;
	tell(why);
	if (step_worker_run(step.job, WORKER_COMMAND(WORKER_END_STEP, name.text, why), &error) < 0)
		slurm_error("ib-check: the step may run on elsewhere, as %s", error.text);
}

void step_start(spank_t spank)
{
	struct variables chosen = { 0 };
	struct gate gate;

	if (step.refused)
		step_worker_relay(step.hold_said);
	if (!step.prepared)
		return;
	step.output_is_discarded = step_info_is_mpi_daemon(spank);
	drop_inherited(spank);
	decide_and_steer(spank, &gate, &chosen);

	uint32_t wanted = gate.topics | (uint32_t)step.mode.verbose << TOPIC_SETTINGS;
	uint32_t untold = job_state_file_claim(step.job_states, step.job, wanted & ~step.job_state.told);
	file_close(step.job_states);
	for (enum topic topic = 0; topic < TOPIC_COUNT; topic++)
		if (untold & gate.topics & 1U << topic)
			tell(gate.lines[topic]);
	if (untold & 1U << TOPIC_SETTINGS)
		tell_settings(&chosen);
	if (gate.refusal[0])
		refuse(gate.refusal);
	variable_clear_all(&chosen);
	record_clear(&step.record);
}

enum step_kind step_kind(void)
{
	return step.kind;
}

bool step_is_refused(void)
{
	return step.refused;
}

bool step_wants_check(void)
{
	return step.kind == KIND_CHECK || (step.prepared && !step.refused && step.mode.kind != MODE_OFF);
}

bool step_may_restart(void)
{
	return step.job_state.may_restart;
}
