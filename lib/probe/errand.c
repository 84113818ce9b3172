#include "probe/errand.h"

#include <stdlib.h>

#include "util/child.h"

struct errand {
	void (*work)(void *context);
	void *context;
	bool done;
};

/* Exit handlers are run, since ibsim's preload gives back one of the simulator's ten seats in its own. */
static void run(void *shared)
{
	struct errand *errand = shared;

	errand->work(errand->context);
	errand->done = true;
	exit(EXIT_SUCCESS);
}

bool errand_run(void (*work)(void *context), void *context, int64_t deadline)
{
	struct errand *errand = child_share(sizeof(*errand));

	if (!errand)
		return false;
	*errand = (struct errand){ work, context, false };
	child_run(run, errand, deadline);
	bool done = errand->done;
	child_unshare(errand, sizeof(*errand));
	return done;
}
