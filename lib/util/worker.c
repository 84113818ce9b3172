#include "util/worker.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/array.h"
#include "util/child.h"
#include "util/file.h"
#include "util/log.h"
#include "util/text.h"

/* The worker's stdout is a pipe that carries requests for more time, and that closes when the worker ends. */
#define LIFELINE STDOUT_FILENO

/* Returns an errno value. */
static int spawn(pid_t *pid, const char *const command[], char *const environment[], int lifeline, int complaints)
{
	posix_spawn_file_actions_t files;
	posix_spawnattr_t attributes;
	sigset_t all, none;

	posix_spawn_file_actions_init(&files);
	posix_spawn_file_actions_adddup2(&files, lifeline, LIFELINE);
	posix_spawn_file_actions_adddup2(&files, complaints, STDERR_FILENO);
	posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);

	/* slurmstepd blocks signals, and in user_init its effective ids are the user's. */
	sigfillset(&all);
	sigemptyset(&none);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigdefault(&attributes, &all);
	posix_spawnattr_setsigmask(&attributes, &none);
	posix_spawnattr_setflags(&attributes,
				 POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_RESETIDS);

	int cause = posix_spawn(pid, command[0], &files, &attributes, (char *const *)command, environment);
	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&files);
	return cause;
}

static int await_end(int lifeline, int64_t deadline)
{
	for (int64_t more; child_await(lifeline, deadline) == 0; deadline += MIN(MAX(more, 0), HOUR))
		if (read(lifeline, &more, sizeof(more)) != sizeof(more))
			return 0;
	return -1;
}

static int describe_end(int status, int complaints, struct error *error)
{
	char raw[256] = "", said[256] = "";

	if (WIFSIGNALED(status))
		return error_set(error, "the worker died: %s", strsignal(WTERMSIG(status)));
	if (WEXITSTATUS(status) == 0)
		return 0;
	if (pread(complaints, raw, sizeof(raw) - 1, 0) > 0) {
		char *line = raw + strspn(raw, "=\n");

		line[strcspn(line, "\n")] = '\0';
		text_clean(said, sizeof(said), line);
	}
	return error_set(error, "the worker failed with status %d: %s", WEXITSTATUS(status), said);
}

/* Returns an errno value. */
static int fork_task(pid_t *pid, void (*task)(void), int lifeline, int complaints)
{
	/* Were this passed on to us as ignored, there would be no status to wait for. */
	signal(SIGCHLD, SIG_DFL);
	*pid = fork();
	if (*pid != 0)
		return *pid < 0 ? errno : 0;
	dup2(lifeline, LIFELINE);
	dup2(complaints, STDERR_FILENO);
	dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
	prctl(PR_SET_NAME, "worker");
	worker_begin();
	task();
	exit(EXIT_SUCCESS);
}

/* Runs the task, or else the command. */
static int supervise(void (*task)(void), const char *const command[], char *const environment[], int64_t limit,
		     char *said, struct error *error)
{
	int complaints = memfd_create("ib-check", MFD_CLOEXEC);
	int ends[2] = { -1, -1 };
	int result, status = 0;
	pid_t pid = -1;

	if (complaints >= 0 && pipe2(ends, O_CLOEXEC) == 0)
		errno = task ? fork_task(&pid, task, ends[1], complaints)
			     : spawn(&pid, command, environment, ends[1], complaints);
	file_close(ends[1]);
	if (errno) {
		result = error_system(error, "start the worker", command[0]);
	} else if (await_end(ends[0], clock_uptime() + limit) < 0) {
		child_abandon(pid);
		result = error_set(error, "the worker did not finish in time");
	} else {
		TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
		result = describe_end(status, complaints, error);
	}
	if (said) {
		ssize_t length = pread(complaints, said, WORKER_SAID_SIZE - 1, 0);

		said[MAX(length, 0)] = '\0';
	}
	file_close(ends[0]);
	file_close(complaints);
	return result;
}

int worker_run(const char *const command[], char *const environment[], int64_t limit, char *said,
	       struct error *error)
{
	return supervise(NULL, command, environment, limit, said, error);
}

void worker_fork(void (*task)(void), int64_t limit)
{
	struct error error;

	if (supervise(task, (const char *const[]){ program_invocation_name, NULL }, environ, limit, NULL, &error) <
	    0) {
		log_open_for_slurm();
		log_line(LOG_ERR, "gave up, as %s", error.text);
	}
}

void worker_become(const char *const command[])
{
	execv(command[0], (char *const *)command);
	err(EXIT_FAILURE, "cannot start the worker \"%s\"", command[0]);
}

#define STEP_DEPTH 3

/* `folder` is the group's, below /sys/fs/cgroup. */
static void join_cgroup(const char *folder, pid_t pid)
{
	int fd = open(file_path_format("/sys/fs/cgroup/%s/cgroup.procs", folder).text, O_WRONLY | O_CLOEXEC);

	if (fd >= 0)
		dprintf(fd, "%d", pid);
	file_close(fd);
}

/*
 * A process that a stuck read keeps alive must not stay in a job's cgroups. With cgroup v2, Slurm would drain the
 * node for it, so it moves from SCOPE/JOB/step_N/slurm to SCOPE/system. With v1, Slurm could never remove the job's
 * folders, so it moves to the root of each hierarchy, as slurmstepd does in the end.
 */
void worker_leave_step_cgroup(pid_t pid)
{
	struct path lines;

	file_read_value(AT_FDCWD, "/proc/self/cgroup", lines.text, sizeof(lines.text));
	for (char *rest = lines.text, *line; (line = strsep(&rest, "\n"));) {
		if (fnmatch("0::*/*/step_*/slurm", line, 0) == 0) {
			for (int i = 0; i < STEP_DEPTH; i++)
				*strrchr(line, '/') = '\0';
			join_cgroup(file_path(line + strlen("0::"), "system").text, pid);
		} else if (fnmatch("[1-9]*:*:*/uid_*/job_*", line, 0) == 0) {
			char *controllers = strchr(line, ':') + 1;

			join_cgroup(strsep(&controllers, ",:"), pid);
		}
	}
}

void worker_begin(void)
{
	child_close_inherited(-1, -1);
	worker_leave_step_cgroup(getpid());
	log_open_for_slurm();
}

int worker_detach(bool is_awaited, int64_t limit)
{
	if (daemon(0, is_awaited) < 0)
		return -1;
	alarm((unsigned)(limit / SECOND));
	return 0;
}

void worker_extend(int64_t ms)
{
	unsigned left = alarm(0);

	if (left)
		alarm(left + (unsigned)(ms / SECOND));
	TEMP_FAILURE_RETRY(write(LIFELINE, &ms, sizeof(ms)));
}
