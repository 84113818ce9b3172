/*
 * What the largest test costs the command that coordinates it: the pairing, the blame and each node's proof, on
 * the unit tests' modelled fabric with one bad port in a hundred. Prints the rounds, the seconds and the MB.
 */
#include <stdio.h>
#include <sys/resource.h>

#include "../tests/unit/pingpong_fixture.h"
#include "cli/pingpong/judge.h"

static double seconds(struct timeval time)
{
	return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

int main(void)
{
	static struct world world;
	unsigned bad = 0, failed = 0;
	struct rusage usage;

	dice_seed(1);
	world_build(&world, MOST_NODES, MOST_RAILS);
	world_add_leaves(&world, 32);
	world.noise = 5;
	for (unsigned node = 1; node <= MOST_NODES; node++) {
		world_share_buses(&world, node, 2, true);
		if (!dice_one_in(100 / MOST_RAILS))
			continue;
		struct wire *wire = WIRE(&world, node, dice_below(MOST_RAILS));

		wire->cut = bad++ % 2;
		wire->lost_sending = 75;
	}
	world_run(&world);
	for (unsigned i = 0; i < MOST_NODES; i++)
		failed += proof_judge(&world.testbed, &world.findings, &world.testbed.nodes[i], NULL).fault != NULL;
	getrusage(RUSAGE_SELF, &usage);
	printf("%u %.2f %ld\n", world.rounds, seconds(usage.ru_utime) + seconds(usage.ru_stime),
	       usage.ru_maxrss / 1000);
	return failed != bad;
}
