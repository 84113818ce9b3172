#include "hooks/job_output.h"

#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/child.h"
#include "util/clock.h"

#define TIME_TO_WRITE (2 * SECOND)

struct writing {
	const struct job_output *output;
	const char *line;
};

/* The user's umask is not known here, so a new file is theirs alone. */
static void write_as_user(void *context)
{
	const struct writing *writing = context;
	const struct job_output *output = writing->output;
	const struct passwd *user = getpwuid(output->user);
	struct stat status;

	if ((user ? initgroups(user->pw_name, output->group) : setgroups(0, NULL)) < 0 ||
	    setgid(output->group) < 0 || setuid(output->user) < 0)
		return;
	int fd = open(output->path.text, O_WRONLY | O_APPEND | O_CREAT | O_NONBLOCK | O_NOCTTY | O_CLOEXEC, 0600);

	if (fd >= 0 && fstat(fd, &status) == 0 && S_ISREG(status.st_mode))
		dprintf(fd, "%s\n", writing->line);
	file_close(fd);
}

void job_output_append(const struct job_output *output, const char *line)
{
	struct writing writing = { output, line };
	pid_t child = 0;

	if (output->path.text[0] == '/' &&
	    child_await_work(write_as_user, &writing, -1, clock_uptime() + TIME_TO_WRITE, &child) !=
		    CHILD_ABANDONED)
		child_collect(child);
}
