/* The turns that nodes take in an outage, and the node that each partition keeps. */
#include "policy/outage.h"

#include <stdlib.h>

#include "fixture.h"
#include "policy/max_drained.h"

#define NODES 10000
#define INTERVAL (120 * SECOND)
#define ROUNDS 720

struct outage {
	bool fails[NODES];
	int64_t wait_until[NODES];
	bool has_loaded[NODES];
	unsigned failing;
	unsigned lookups, loads; /* in the last round */
};

static unsigned estimate_outage(struct outage *outage, unsigned node)
{
	for (unsigned distance = OUTAGE_FARTHEST; distance >= OUTAGE_NEAREST; distance = outage_nearer(distance)) {
		outage->lookups += distance <= node;
		if (distance <= node && outage->fails[node - distance])
			return distance;
	}
	return 0;
}

/* One health check of every node, as lib/drain/backoff.c runs it. */
static void run_round(struct outage *outage, int64_t now)
{
	outage->lookups = outage->loads = 0;
	for (unsigned node = 0; node < NODES; node++) {
		if (!outage->fails[node] || now < outage->wait_until[node])
			continue;
		unsigned size = estimate_outage(outage, node);
		bool loads = !size || (outage->wait_until[node] && outage_is_turn(size, dice_below(UINT32_MAX)));

		outage->loads += loads;
		outage->has_loaded[node] |= loads;
		outage->wait_until[node] =
			now + outage_wait(loads ? outage->failing - 1 : size, dice_below(UINT32_MAX));
	}
}

static struct outage *gather(unsigned one_in)
{
	struct outage *outage = calloc(1, sizeof(*outage));

	dice_seed(one_in);
	for (unsigned node = 0; node < NODES; node++)
		outage->failing += outage->fails[node] = dice_one_in(one_in);
	return outage;
}

static void however_many_nodes_fail_few_load_the_table_in_a_round(void **state)
{
	for (unsigned one_in = 1; one_in <= 128; one_in *= 2) {
		struct outage *outage = gather(one_in);

		for (unsigned round = 0; round < 60; round++) {
			run_round(outage, (round + 1) * INTERVAL);
			assert_true(outage->loads <= (round ? NODES / 100 : NODES / 25));
			assert_true(outage->lookups <= (round ? NODES / 4 : NODES + NODES / 50));
		}
		free(outage);
	}
}

static void the_first_nodes_go_at_once_and_a_switch_s_hosts_all_have_a_turn_within_a_day(void **state)
{
	struct outage *outage = calloc(1, sizeof(*outage));

	dice_seed(1);
	for (unsigned node = 5000; node < 5040; node++)
		outage->failing += outage->fails[node] = true;
	run_round(outage, INTERVAL);
	assert_int_equal(outage->loads, OUTAGE_NEAREST);
	for (unsigned round = 1; round < ROUNDS; round++)
		run_round(outage, (round + 1) * INTERVAL);
	assert_memory_equal(outage->has_loaded, outage->fails, sizeof(outage->fails));
	free(outage);
}

static void the_last_node_of_a_partition_gives_way_and_a_lone_one_does_not(void **state)
{
	assert_int_equal(max_drained_rule_partition(&(struct partition_count){ 0 }), MAX_DRAINED_KEEP);
	assert_int_equal(max_drained_rule_partition(&(struct partition_count){ 2, .in_service = 1 }),
			 MAX_DRAINED_KEEP);
	assert_int_equal(max_drained_rule_partition(&(struct partition_count){ 2, .behind = 1 }), MAX_DRAINED_WAIT);
	assert_int_equal(max_drained_rule_partition(&(struct partition_count){ .others = 2 }), MAX_DRAINED_UNDO);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(however_many_nodes_fail_few_load_the_table_in_a_round),
		cmocka_unit_test(the_first_nodes_go_at_once_and_a_switch_s_hosts_all_have_a_turn_within_a_day),
		cmocka_unit_test(the_last_node_of_a_partition_gives_way_and_a_lone_one_does_not),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
