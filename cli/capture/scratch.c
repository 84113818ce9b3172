/* A signal handler may not walk a folder, and SIGKILL has none. So a child removes it once its pipe is closed. */
#include "cli/capture/capture.h"

#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/file.h"

#define OPEN_FOLDERS 16

static struct path folder;
static volatile sig_atomic_t remover, remover_pipe = -1;

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
	remove(path);
	return 0;
}

static void await_and_remove(const int ends[2])
{
	char nothing;

	setsid();
	close(ends[1]);
	if (read(ends[0], &nothing, 1) == 0)
		nftw(folder.text, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
	_exit(EXIT_SUCCESS);
}

void scratch_remove(void)
{
	if (remover_pipe >= 0)
		close(remover_pipe);
	remover_pipe = -1;
	if (remover > 0)
		waitpid(remover, NULL, 0);
	remover = 0;
}

static void end_by(int number)
{
	scratch_remove();
	raise(number);
}

static void catch_endings(void)
{
	static const int numbers[] = { SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM };
	struct sigaction action = { .sa_handler = end_by, .sa_flags = SA_RESETHAND }, before;

	sigfillset(&action.sa_mask);
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		if (sigaction(numbers[i], NULL, &before) == 0 && before.sa_handler == SIG_DFL)
			sigaction(numbers[i], &action, NULL);
}

static bool start_remover(void)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC) < 0)
		return false;
	remover = fork();
	if (remover == 0)
		await_and_remove(ends);
	file_close(ends[0]);
	remover_pipe = ends[1];
	catch_endings();
	return remover > 0;
}

const char *scratch_make(struct error *error)
{
	const char *given = getenv("TMPDIR"), *temporary = given && given[0] ? given : P_tmpdir;
	sigset_t all, before;

	/* The child keeps them blocked. */
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);
	bool made = realpath(temporary, folder.text) &&
		    text_append(folder.text, sizeof(folder.text), "/ib-check.XXXXXX") && mkdtemp(folder.text);
	bool good = made && start_remover();

	if (!good)
		error_system(error, "make a folder in", temporary);
	if (made && !good)
		rmdir(folder.text);
	sigprocmask(SIG_SETMASK, &before, NULL);
	return good ? folder.text : NULL;
}
