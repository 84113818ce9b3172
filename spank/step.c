#include <inttypes.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "plugin.h"
#include "state/node_jobs.h"
#include "state/record_file.h"
#include "util/log.h"
#include "util/wall_clock.h"
#include "util/worker.h"

#define RECORD_LIFE MINUTE

struct step step;

/* The node's name in slurm.conf, or NULL. This is slurmstepd's own variable: the user can forge the job's. */
static const char *node_name(void)
{
	return getenv("SLURMD_NODENAME");
}

/* The worker mostly runs as root, so nothing in its environment comes from the job's. */
static int ask_worker(const char *const command[], int64_t limit, char *said, struct error *error)
{
	const char *name = node_name();
	struct phrase id = text_phrase("SLURM_JOB_ID=%" PRIu32, step.job);
	char node[NODE_NAME_SIZE + 32];
	char *environment[] = { id.text, name ? node : NULL, NULL };

	text_format(node, sizeof(node), "SLURMD_NODENAME=%s", name ? name : "");
	return worker_run(command, environment, limit, said, error);
}

static int run_worker(const char *const command[], struct error *error)
{
	return ask_worker(command, STEP_TIME_LIMIT, NULL, error);
}

static void forget_node(const char *why)
{
	record_clear(&step.record);
	text_format(step.record.summary, sizeof(step.record.summary), "ib:%s node could not be checked: %s",
		    code_table[CODE_UNREADABLE].name, why);
}

/* A step that may be refused is judged on a check of its own, so that a node that has been mended lets it run. */
static void load_record(void)
{
	struct moment start = clock_moment();
	struct error error;

	int64_t age = record_file_load(&step.record, &error) < 0 ? -1 : clock_between(&step.record.taken, &start);

	/* A record made under another name has another node's config lines in it. */
	bool is_this_nodes = !node_name() || strcmp(step.record.node, node_name()) == 0;

	if (age >= 0 && age <= RECORD_LIFE && is_this_nodes && step.mode.kind != MODE_STRICT &&
	    !step.record.single_node_only)
		return;
	if (run_worker(WORKER_COMMAND(WORKER_REFRESH), &error) < 0 || record_file_load(&step.record, &error) < 0)
		forget_node(error.text);
	else if (clock_between(&start, &step.record.taken) < 0)
		forget_node("its record could not be renewed");
}

/* The prolog does this too, but it may be missing, or may not have seen this step's option. */
static void prepare_restart(void)
{
	if (!step.mode.requeue || (step.job_file.state.may_restart && step.job_file.state.began))
		return;
	struct job_state *state = job_file_begin(&step.job_file);

	state->may_restart = true;
	if (!state->began) {
		state->began = wall_clock_now();
		state->began_on_fault = step.record.severity == SEVERITY_FAIL;
	}
	job_file_commit(&step.job_file, IGNORED);
}

static void load_state(spank_t spank)
{
	job_file_open(&step.job_file, step.job, IGNORED); /* without a job state, a message is merely told again */

	/* Only a batch step takes the mode that the prolog saw. For others it may be an earlier srun's own. */
	step.mode = option_receive(spank, step.kind == KIND_BATCH ? step.job_file.state.mode : "");
	if (step.kind == KIND_CHECK)
		return;
	load_record();
	prepare_restart();
	if (admission_keeps_refusal(&step.record, &step.job_file.state) &&
	    run_worker(WORKER_COMMAND(WORKER_REVIEW_REFUSAL), IGNORED) == 0)
		step.job_file.state = job_file_read(step.job);
	step.prepared = true;
}

/* As root: gets the node's record and the job's state. Even the extern step shows that its job is on this node. */
void step_prepare(spank_t spank)
{
	if (spank_get_item(spank, S_JOB_ID, &step.job) != ESPANK_SUCCESS ||
	    spank_get_item(spank, S_JOB_STEPID, &step.id) != ESPANK_SUCCESS)
		return;
	step.kind = step_info_kind(spank);
	if (step.job >= FIRST_UNALLOCATED_JOB)
		return;
	if (step.kind != KIND_EXTERN)
		load_state(spank);
	node_jobs_add_step(step.job);
}

void step_tell(const char *text)
{
	char line[LINE_SIZE];

	text_format(line, sizeof(line), "ib-check: %s: %s", node_name() ? node_name() : "this node", text);
	slurm_spank_log("%s", line);
	if (step.is_mpi_daemon)
		run_worker(WORKER_COMMAND(WORKER_NOTIFY, line), IGNORED);
}

void step_refuse(const char *why)
{
	struct phrase name;
	struct error error;

	/* A script's step has one node, and its job ends with it. */
	if (step.kind == KIND_TASKS)
		text_format(name.text, sizeof(name.text), "%" PRIu32, step.id);
	else
		text_copy(name.text, sizeof(name.text), step.kind == KIND_BATCH ? "batch" : "interactive");
	step.refused = true;
	step_tell(why);
	if (run_worker(WORKER_COMMAND(WORKER_END_STEP, name.text, why), &error) < 0)
		slurm_error("ib-check: the step may run on elsewhere, as %s", error.text);
}

/*
 * Until its exec, a task has the name and the signal settings of slurmstepd. proctrack/linuxproc signals no process
 * of that name, and those settings would swallow the SIGTERM that ends a job.
 */
static void become_killable(void)
{
	static const int endings[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM };
	sigset_t set;

	prctl(PR_SET_NAME, "ib-check-wait");
	sigemptyset(&set);
	for (size_t i = 0; i < ARRAY_SIZE(endings); i++) {
		signal(endings[i], SIG_DFL);
		sigaddset(&set, endings[i]);
	}
	sigprocmask(SIG_UNBLOCK, &set, NULL);
}

/* Returns whether the task may start. Only a multi-node script waits, and it starts if the worker fails. */
bool step_wait_for_prologs(spank_t spank)
{
	int64_t hold = option_hold(), limit = hold == HOLD_UNSET ? LONGEST_WAIT : hold;
	char said[WORKER_SAID_SIZE] = "";
	struct phrase argument = text_phrase("%" PRId64, hold);
	struct error error;

	if (step.kind != KIND_BATCH || !hold || !step_info_has_several_nodes(spank))
		return true;
	become_killable();

	/* These are meant for the script's traps, which it has yet to set. Here they would kill the job. */
	sighandler_t usr1 = signal(SIGUSR1, SIG_IGN), usr2 = signal(SIGUSR2, SIG_IGN);

	if (ask_worker(WORKER_COMMAND(WORKER_WAIT, argument.text), limit + 2 * SECOND, said, &error) < 0) {
		log_open(node_name(), step.job);
		log_line(LOG_NOTICE, "let the script start, as %s", error.text);
	}
	signal(SIGUSR1, usr1);
	signal(SIGUSR2, usr2);
	return !strstr(said, WORKER_STOP);
}

/* Of what the worker says, only our own lines are for the user. libslurm's complaints are there too. */
static void relay_worker(const char *const command[])
{
	char said[WORKER_SAID_SIZE] = "";

	ask_worker(command, STEP_TIME_LIMIT, said, IGNORED); /* the next health check finds the same */
	for (char *rest = said, *line; (line = strsep(&rest, "\n"));)
		if (text_after(line, "ib-check: "))
			slurm_spank_log("%s", line);
}

/* As by scancel --signal, which Slurm does not count as a cancel. No link fault sends these. */
static bool was_stopped(int status)
{
	int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;

	return signal == SIGTERM || signal == SIGINT || signal == SIGHUP || signal == SIGKILL;
}

/*
 * Has the node checked when the first task fails here, so that a crash which a link caused is explained. srun has
 * not heard of the failure yet, so the job is still running and the controller passes a message on. Once the step
 * has ended, it refuses that for a job without a script.
 */
void step_check_exit(spank_t spank)
{
	static bool is_checked;
	bool wants_check =
		step.kind == KIND_CHECK || (step.prepared && !step.refused && step.mode.kind != MODE_OFF);
	int status;

	if (is_checked || !wants_check || spank_get_item(spank, S_TASK_EXIT_STATUS, &status) != ESPANK_SUCCESS)
		return;
	struct command_line line = step_info_command_line(spank);

	if (status == 0 && step.kind != KIND_CHECK)
		return;
	is_checked = true;
	if (step.kind == KIND_CHECK && line.count > 3)
		relay_worker(WORKER_COMMAND(WORKER_MOVE, line.words[2], line.words[3]));
	else if (step.kind == KIND_CHECK)
		relay_worker(WORKER_COMMAND(WORKER_FAILED_STEP, WORKER_CHECK_STEP));
	else
		relay_worker(
			WORKER_COMMAND(WORKER_FAILED_STEP, step.kind == KIND_TASKS ? WORKER_TASKS : WORKER_SCRIPT));
	if (step.kind == KIND_BATCH && step.job_file.state.may_restart && !was_stopped(status))
		relay_worker(WORKER_COMMAND(WORKER_RESTART));
}
