#include "probe/subprocess.h"

#include <stdlib.h>

#include "util/child.h"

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

bool subprocess_run(void (*work)(void *context), void *context, int64_t deadline)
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
