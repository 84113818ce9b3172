/* A step that runs nothing. By it a job's first node hears from the plugin on the others. */
#include <fcntl.h>
#include <grp.h>
#include <inttypes.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "model/job_state.h"
#include "slurm/job_info.h"
#include "slurm/jobs.h"
#include "util/child.h"
#include "util/file.h"

#define MOST_WORDS 20
#define ANSWERS_LIMIT (16 << 20)

/* A controller that has just started delays a step until its nodes respond, and srun then sleeps for a minute. */
#define TRIES 8
#define IMMEDIATE "--immediate=3"

struct question {
	const char *move_off; /* NULL to ask all nodes */
	const char *why;
	int answers;
	job_info_msg_t *all;
	const slurm_job_info_t *leader;
};

static bool become_user(const slurm_job_info_t *job)
{
	return geteuid() == job->user_id || (setgroups(0, NULL) == 0 && setegid(job->group_id) == 0 &&
					     seteuid(job->user_id) == 0 && child_drop_root() == 0);
}

static bool start_srun(const struct question *question, const slurm_job_info_t *part)
{
	struct phrase id = text_phrase("--jobid=%" PRIu32, COMPAT_INFO_ID(question->leader));
	struct phrase nodes = text_phrase("--nodes=%" PRIu32, question->move_off ? 1 : part->num_nodes);
	struct phrase group = text_phrase("--het-group=%" PRIu32, part->het_job_offset);
	const char *words[MOST_WORDS] = {
		"srun",
		id.text,
		nodes.text,
		"--job-name=ib-check",
		"--ntasks-per-node=1",
		IMMEDIATE,
		"--overlap",
		"--gres=none",
		"--mpi=none",
		"--wait=0", /* a sick node's check takes longer than the others' */
		"--kill-on-bad-exit=0",
	};
	const char **next = words;
	pid_t pid;

	while (*next)
		next++;
	if (part->het_job_id)
		*next++ = group.text;
	if (question->move_off)
		*next++ = "--relative=0";
	*next++ = CHECK_STEP_PROGRAM;
	*next++ = CHECK_STEP_ARGUMENT;
	*next++ = question->move_off;
	*next = question->why;
	return posix_spawnp(&pid, words[0], NULL, NULL, (char **)words, environ) == 0;
}

/* One srun for each component. */
static bool try_once(const struct question *question)
{
	bool has_run = true;

	for_each_component(part, question->all, COMPAT_INFO_ID(question->leader))
		if (!question->move_off || part == question->leader)
			has_run &= start_srun(question, part);
	for (int status; wait(&status) > 0;)
		has_run &= status == 0;
	return has_run;
}

/* A script's own variables would be taken for options of srun. */
static bool clear_environment(void)
{
	struct path conf;

	text_copy(conf.text, sizeof(conf.text), getenv("SLURM_CONF") ? getenv("SLURM_CONF") : "");
	return clearenv() == 0 && setenv("PATH", SLURM_COMMANDS ":/usr/local/bin", 1) == 0 &&
	       (!conf.text[0] || setenv("SLURM_CONF", conf.text, 1) == 0);
}

/* Runs in a child. */
static void run_step(void *context)
{
	const struct question *question = context;

	if (dup2(question->answers, STDERR_FILENO) >= 0 && become_user(question->leader) && clear_environment())
		for (int tries = 0; tries < TRIES; tries++)
			if (try_once(question))
				return;
	_exit(EXIT_FAILURE);
}

static char *read_answers(int fd)
{
	size_t length;

	return file_read(text_phrase("/proc/self/fd/%d", fd).text, ANSWERS_LIMIT, &length, IGNORED);
}

int check_step_ask(const struct job *job, const char *move_off, const char *why, int64_t deadline, char **answers,
		   struct error *error)
{
	struct question question = { move_off, why, .answers = memfd_create("answers", MFD_CLOEXEC) };
	enum child_end end = CHILD_FAILED;
	pid_t pid = 0;

	fcntl(question.answers, F_SETFL, O_APPEND); /* several sruns write there */
	question.leader = job_info_load(job->leader, &question.all, error);
	if (question.leader) {
		end = child_await_work(run_step, &question, question.answers, deadline, &pid);
		error_set(error, "srun %s", end == CHILD_ABANDONED ? "did not end in time" : "failed");
	}
	if (end != CHILD_ABANDONED)
		child_collect(pid);
	*answers = read_answers(question.answers);
	file_close(question.answers);
	slurm_free_job_info_msg(question.all);
	return end == CHILD_DONE ? 0 : -1;
}
