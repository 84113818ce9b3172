#include "util/child.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/clock.h"
#include "util/text.h"

#define TIME_TO_DIE 100

void *child_share(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	return memory == MAP_FAILED ? NULL : memory;
}

void child_unshare(void *memory, size_t size)
{
	if (memory)
		munmap(memory, size);
}

/* By /proc, since the kernels and C libraries of many clusters are too old for close_range(). */
void child_close_inherited(int keep, int keep_too)
{
	DIR *open_now = opendir("/proc/self/fd");

	if (!open_now)
		return;
	for (const struct dirent *entry; (entry = readdir(open_now));) {
		int fd = (int)text_number(entry->d_name, 10);

		if (fd > STDERR_FILENO && fd != keep && fd != keep_too && fd != dirfd(open_now))
			close(fd);
	}
	closedir(open_now);
}

void child_drop_descriptors(int keep, int keep_too)
{
	int null = open("/dev/null", O_RDWR);

	for (int fd = STDIN_FILENO; null >= 0 && fd <= STDERR_FILENO; fd++)
		if (fd != keep && fd != keep_too)
			dup2(null, fd);
	child_close_inherited(keep, keep_too);
}

int child_drop_root(void)
{
	uid_t user = geteuid();
	gid_t group = getegid();

	if (prctl(PR_SET_KEEPCAPS, 0) < 0 || setresgid(group, group, group) < 0 ||
	    setresuid(user, user, user) < 0 || prctl(PR_SET_DUMPABLE, 0) < 0 ||
	    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0)
		return -1;

	/* A change of ids clears the signal that the parent's death sends, so it is set again. */
	return prctl(PR_SET_PDEATHSIG, SIGKILL);
}

int child_await(int pipe, int64_t deadline)
{
	struct pollfd readable = { .fd = pipe, .events = POLLIN };
	int ready;

	do {
		int64_t left = deadline - clock_uptime();

		ready = poll(&readable, 1, left > 0 ? (int)left : 0);
	} while (ready < 0 && errno == EINTR);
	return ready > 0 ? 0 : -1;
}

void child_abandon(pid_t pid)
{
	int64_t deadline = clock_uptime() + TIME_TO_DIE;

	kill(pid, SIGKILL);
	while (waitpid(pid, NULL, WNOHANG) == 0 && clock_uptime() < deadline)
		clock_sleep(1);
}

enum child_end child_await_work(void (*work)(void *context), void *context, int keep, int64_t deadline, pid_t *pid)
{
	enum child_end end = CHILD_FAILED;
	int ends[2];
	char done;

	if (pipe2(ends, O_CLOEXEC) < 0)
		return CHILD_FAILED;
	*pid = fork();
	if (*pid == 0) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		child_drop_descriptors(keep, ends[1]);
		work(context);
		_exit(write(ends[1], "", 1) == 1 ? EXIT_SUCCESS : EXIT_FAILURE);
	}
	close(ends[1]);
	if (*pid > 0 && child_await(ends[0], deadline) < 0) {
		end = CHILD_ABANDONED;
		child_abandon(*pid);
	} else if (*pid > 0) {
		end = read(ends[0], &done, 1) == 1 ? CHILD_DONE : CHILD_FAILED;
	}
	close(ends[0]);
	return end;
}

void child_collect(pid_t pid)
{
	if (pid > 0)
		waitpid(pid, NULL, 0);
}

struct subprocess {
	void (*work)(void *context);
	void *context;
	bool done;
};

/* Exit handlers are run, since ibsim's preload gives back one of the simulator's ten seats in its own. */
static void run(void *shared)
{
	struct subprocess *subprocess = shared;

	subprocess->work(subprocess->context);
	subprocess->done = true;
	exit(EXIT_SUCCESS);
}

bool child_run_silent(void (*work)(void *context), void *context, int64_t deadline)
{
	struct subprocess *subprocess = child_share(sizeof(*subprocess));
	pid_t pid = 0;

	if (!subprocess)
		return false;
	*subprocess = (struct subprocess){ work, context, false };
	if (child_await_work(run, subprocess, -1, deadline, &pid) != CHILD_ABANDONED)
		child_collect(pid);
	bool done = subprocess->done;
	child_unshare(subprocess, sizeof(*subprocess));
	return done;
}
