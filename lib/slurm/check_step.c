#include "slurm/check_step.h"

#include <grp.h>
#include <inttypes.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "model/job_state.h"
#include "slurm/job_info.h"
#include "util/child.h"

#define MOST_WORDS 16

/* A controller that has just started holds a step back until its nodes respond, and srun then sleeps for a minute.
 */
#define TRIES 8
#define IMMEDIATE "--immediate=3"

struct components {
	const job_info_msg_t *all;
	const slurm_job_info_t *leader;
};

static bool become_user(const slurm_job_info_t *job)
{
	return setgroups(0, NULL) == 0 && setegid(job->group_id) == 0 && seteuid(job->user_id) == 0 &&
	       child_drop_root() == 0;
}

static bool start_srun(uint32_t leader, const slurm_job_info_t *part)
{
	struct phrase id, nodes, group;
	const char *words[MOST_WORDS] = {
		"srun",
		id.text,
		nodes.text,
		"--job-name=ib-check",
		"--ib-check=requeue",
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

	text_format(id.text, sizeof(id.text), "--jobid=%" PRIu32, leader);
	text_format(nodes.text, sizeof(nodes.text), "--nodes=%" PRIu32, part->num_nodes);
	text_format(group.text, sizeof(group.text), "--het-group=%" PRIu32, part->het_job_offset);
	while (*next)
		next++;
	if (part->het_job_id)
		*next++ = group.text;
	*next++ = CHECK_STEP_PROGRAM;
	*next = CHECK_STEP_ARGUMENT;
	return posix_spawnp(&pid, words[0], NULL, NULL, (char **)words, environ) == 0;
}

/* One srun for each component. */
static bool try_all(const struct components *components)
{
	uint32_t leader = COMPAT_INFO_ID(components->leader);
	bool has_run = true;

	for_each_component(part, components->all, leader)
		has_run &= start_srun(leader, part);
	for (int status; wait(&status) > 0;)
		has_run &= status == 0;
	return has_run;
}

/* Runs in a child. */
static void run_all(void *context)
{
	const struct components *components = context;

	if (become_user(components->leader) && setenv("PATH", SLURM_COMMANDS ":/usr/local/bin", 1) == 0)
		for (int tries = 0; tries < TRIES; tries++)
			if (try_all(components))
				return;
	_exit(EXIT_FAILURE);
}

int check_step_run(const struct job *job, int64_t deadline, struct error *error)
{
	job_info_msg_t *all;
	const slurm_job_info_t *leader = job_info_load(job->leader, &all, error);
	enum child_end end = CHILD_FAILED;
	pid_t pid = 0;

	if (leader) {
		end = child_await_work(run_all, &(struct components){ all, leader }, -1, deadline, &pid);
		error_set(error, "srun %s", end == CHILD_ABANDONED ? "did not end in time" : "failed");
	}
	if (end != CHILD_ABANDONED)
		child_collect(pid);
	slurm_free_job_info_msg(all);
	return end == CHILD_DONE ? 0 : -1;
}
