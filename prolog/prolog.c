/*
 * For Prolog= in slurm.conf. Slurm drains a node whose prolog ends in any way but with status 0, so this links libc
 * alone, does its work in a child, and has no other way to end.
 */
#include "job/prolog.h"

#include "util/worker.h"

int main(void)
{
	worker_fork(prolog_run, PROLOG_TIME_LIMIT);
	return 0;
}
