/* For Prolog= in slurm.conf. */
#include "launcher.h"
#include "util/worker.h"

int main(void)
{
	return launcher_run(GLANCE_COMMAND, PROLOG_TIME_LIMIT);
}
