/* Which partners `verify` picks, and what comes of that on models of whole sites. */
#include <string.h>

#include "cli/pingpong/judge.h"
#include "cli/verify/verify.h"
#include "pingpong_fixture.h"
#include "util/array.h"

#define UNREACHABLE "ib:unreachable mlx5_0:1 no answer"

#define SITE_NODES 128
#define SITE_SEEDS 400

/* One partition, in which verify picks the partners and repeats a test as it does on a cluster. */
struct site {
	unsigned count, uplinks, other_flows;
	bool has_topology;
	char names[SITE_NODES][8];
	struct wire wires[SITE_NODES];
	struct candidate candidates[SITE_NODES];
	struct slurm_node nodes[SITE_NODES];
	struct verified results[SITE_NODES];
	bool is_subject[SITE_NODES];
};

static struct site *make_site(unsigned count, unsigned leaf_size)
{
	static struct site site;

	memset(&site, 0, sizeof(site));
	site.count = count;
	for (unsigned i = 0; i < count; i++) {
		text_format(site.names[i], sizeof(site.names[i]), "n%03u", i);
		site.candidates[i] = (struct candidate){ .name = site.names[i], .partition = "all" };
		site.nodes[i].name = site.names[i];
		site.wires[i].leaf = i / leaf_size;
	}
	return &site;
}

static void drain_on_site(struct site *site, unsigned first, unsigned count)
{
	for (unsigned i = first; i < first + count; i++) {
		site->candidates[i].availability = AVAILABLE_DRAINED;
		site->is_subject[i] = true;
	}
}

static void test_on_site(struct world *world, struct site *site, const struct batch *batch)
{
	bool is_in[SITE_NODES] = { false };
	struct reason ours;

	for (unsigned i = 0; i < batch->count; i++)
		is_in[batch->nodes[i] - site->candidates] = true;
	world_build(world, batch->count, 1);
	world->uplinks = site->uplinks;
	world->other_flows = site->other_flows;
	world->routes = dice_below(1000000);
	world->noise = 5;
	for (unsigned i = 0, place = 0; i < site->count; i++) {
		if (!is_in[i])
			continue;
		struct job_node *node = &world->testbed.nodes[place];

		text_copy(node->name, sizeof(node->name), site->names[i]);
		node->on_trial = site->candidates[i].availability == AVAILABLE_DRAINED;
		node->ports->bus.id = 1;
		world->wires[place++][0] = site->wires[i];
		if (site->has_topology) {
			text_format(node->leaf, LABEL_SIZE, "leaf%u-%u", site->wires[i].fabric,
				    site->wires[i].leaf);
			text_format(node->top, LABEL_SIZE, "top%u", site->wires[i].fabric);
		}
	}
	world_run(world);
	assert_true(reason_parse(UNREACHABLE " [ib-check]", &ours));
	for (unsigned i = 0; i < batch->subject_count; i++) {
		const struct job_node *node = testbed_find(&world->testbed, batch->nodes[i]->name);

		batch->subjects[i]->proof =
			proof_judge(&world->testbed, &world->findings, node, node->on_trial ? &ours : NULL);
	}
}

static void verify_site(struct world *world, struct site *site)
{
	static struct batch pieces[BATCH_SUBJECTS];
	struct batch batch = { 0 };

	for (unsigned i = 0; i < site->count; i++)
		if (site->is_subject[i])
			assert_true(batch_take(&batch, &site->candidates[i], &site->results[i]));
	assert_true(batch_add_partners(&batch, &(struct candidates){ site->candidates, site->count },
				       &(struct node_table){ .nodes = site->nodes, .count = site->count }));
	test_on_site(world, site, &batch);
	for (unsigned i = 0; i < batch.subject_count; i++)
		batch.subjects[i]->done = !batch.subjects[i]->proof.is_in_a_piece ||
					  !batch_find_piece(&batch, &world->testbed, i, false, &pieces[i]);
	for (unsigned i = 0; i < batch.subject_count; i++) {
		if (batch.subjects[i]->done)
			continue;
		test_on_site(world, site, &pieces[i]);
		for (unsigned k = 0; k < pieces[i].subject_count; k++)
			pieces[i].subjects[k]->done = true;
	}
}

struct tally {
	unsigned sound, passed, faulty, found;
};

/* Fails if a sound node has failed, or a faulty one has passed. */
static void count_results(const struct site *site, unsigned seed, struct tally *tally)
{
	for (unsigned i = 0; i < site->count; i++) {
		const struct node_finding *finding = &site->results[i].proof.finding;
		bool is_faulty = site->wires[i].cut || site->wires[i].lost_sending;

		if (!site->is_subject[i])
			continue;
		if (finding->severity == (is_faulty ? SEVERITY_INFO : SEVERITY_FAIL))
			fail_msg("seed %u, %s of %u, which is %s: %s", seed, site->names[i], site->count,
				 is_faulty ? "faulty" : "sound", finding->message);
		tally->sound += !is_faulty;
		tally->passed += finding->severity == SEVERITY_INFO;
		tally->faulty += is_faulty;
		tally->found += finding->severity == SEVERITY_FAIL && site->results[i].proof.is_conclusive;
	}
}

/* The others are neither proved sound nor proved faulty. */
static void assert_decided(const struct tally *tally, unsigned percent)
{
	print_message("%u of %u sound nodes passed, and %u of %u faulty ones failed\n", tally->passed, tally->sound,
		      tally->found, tally->faulty);
	assert_true(tally->faulty > 0 && 100 * tally->found >= percent * tally->faulty);
	assert_true(tally->sound > 0 && 100 * tally->passed >= percent * tally->sound);
}

/* As after a switch's repair. In every other test, one of its nodes is slow. */
static void a_drained_leaf_that_shares_its_uplinks_passes_but_for_a_slow_node(void **state)
{
	struct tally tally = { 0 };

	for (unsigned seed = 1; seed <= SITE_SEEDS; seed++) {
		dice_seed(seed);
		unsigned size = 6 + dice_below(27), first = size * dice_below(4);
		struct site *site = make_site(4 * size, size);

		site->uplinks = size / (1 + dice_below(4));
		site->has_topology = dice_one_in(2);
		site->other_flows = site->has_topology ? dice_below(3) : 0;
		drain_on_site(site, first, size);
		site->wires[first + dice_below(size)].lost_sending = seed % 2 ? 60 + dice_below(35) : 0;
		verify_site(*state, site);
		count_results(site, seed, &tally);
	}
	assert_decided(&tally, 100);
}

/* With fewer than two partners on its own switch, a node may stay unknown. */
static void other_jobs_flows_fail_no_sound_node_and_hide_no_slow_one(void **state)
{
	struct tally with_neighbours = { 0 }, others = { 0 };
	struct world *world = *state;

	for (unsigned seed = 1; seed <= SITE_SEEDS; seed++) {
		dice_seed(seed);
		struct site *site = make_site(64, 4 + dice_below(13));
		unsigned drained = dice_below(64), on_its_leaf = 0;

		site->uplinks = 1 + dice_below(8);
		site->other_flows = 1 + dice_below(3);
		site->has_topology = true;
		for (unsigned i = 0; i < site->count; i++)
			site->candidates[i].availability = dice_one_in(4) ? AVAILABLE_LATER : AVAILABLE_IDLE;
		drain_on_site(site, drained, 1);
		site->wires[drained].lost_sending = seed % 2 ? 60 + dice_below(35) : 0;
		verify_site(world, site);
		for (unsigned i = 0; i < world->testbed.node_count; i++)
			on_its_leaf += world->wires[i][0].leaf == site->wires[drained].leaf;
		count_results(site, seed, on_its_leaf > 2 ? &with_neighbours : &others);
	}
	assert_decided(&with_neighbours, 100);
}

static void two_fabrics_in_one_partition_are_each_tested_by_themselves(void **state)
{
	struct tally tally = { 0 };

	for (unsigned seed = 1; seed <= SITE_SEEDS; seed++) {
		dice_seed(seed);
		struct site *site = make_site(64, 16);
		unsigned count = 1 + dice_below(6), first = 8 + dice_below(16);

		site->has_topology = dice_one_in(2);
		for (unsigned i = 32; i < site->count; i++)
			site->wires[i].fabric = 1;
		drain_on_site(site, first, count);
		drain_on_site(site, 34 + dice_below(16), count);
		site->wires[first].lost_sending = seed % 4 == 1 ? 75 : 0;
		site->wires[first].cut = seed % 4 == 3;
		verify_site(*state, site);
		count_results(site, seed, &tally);
	}
	assert_decided(&tally, 90);
}

static void an_idle_batch_that_ends_one_node_into_another_fabric_fails_nobody(void **state)
{
	struct site *site = make_site(80, 16);
	struct tally tally = { 0 };

	for (unsigned i = 0; i < site->count; i++) {
		site->wires[i].fabric = i >= BATCH_SUBJECTS - 1;
		site->is_subject[i] = i < BATCH_SUBJECTS;
	}
	verify_site(*state, site);
	count_results(site, 0, &tally);
	assert_int_equal(tally.passed, BATCH_SUBJECTS);
}

/* With no topology and one make of card, only its name tells it from a node whose cable is cut. */
static void the_only_idle_node_of_a_fabric_is_not_drained(void **state)
{
	for (unsigned subject = 0; subject < 32; subject++) {
		struct site *site = make_site(32, 8);

		for (unsigned i = 0; i < site->count; i++) {
			site->wires[i].fabric = i / 16;
			if (i != subject && i / 16 == subject / 16)
				site->candidates[i].availability = AVAILABLE_LATER;
		}
		site->is_subject[subject] = true;
		verify_site(*state, site);
		assert_false(site->results[subject].proof.is_conclusive);
		assert_int_equal(site->results[subject].proof.finding.severity, SEVERITY_UNKNOWN);
	}
}

static void a_drained_leaf_that_reaches_only_itself_does_not_pass(void **state)
{
	struct site *site = make_site(32, 8);

	drain_on_site(site, 8, 8);
	for (unsigned i = 8; i < 16; i++)
		site->wires[i].fabric = 1;
	verify_site(*state, site);
	for (unsigned i = 8; i < 16; i++)
		assert_true(site->results[i].proof.finding.severity >= SEVERITY_UNKNOWN);
}

/*
 * A letter for each of the nodes a, b, ...: "d" is a drained subject and "s" an idle one. The others are idle (i),
 * busy (b), of another kind (k), in another partition (p), warned (w) or failing (f). Returns the partners.
 */
static const char *partners_among(const char *letters)
{
	static char names[26][2], partners[27];
	struct node_finding warning = { .severity = SEVERITY_WARN }, failure = { .severity = SEVERITY_FAIL };
	struct candidate all[26];
	struct slurm_node nodes[26] = { 0 };
	struct batch batch = { 0 };
	size_t count = strlen(letters);

	for (size_t i = 0; i < count; i++) {
		char letter = letters[i];

		names[i][0] = (char)('a' + i);
		all[i] = (struct candidate){ .name = names[i],
					     .partition = letter == 'p' ? "other" : "all",
					     .kind = letter == 'k',
					     .availability = letter == 'd'   ? AVAILABLE_DRAINED
							     : letter == 'b' ? AVAILABLE_LATER
									     : AVAILABLE_IDLE };
		nodes[i].name = names[i];
		nodes[i].note.findings = letter == 'w' ? &warning : &failure;
		nodes[i].note.finding_count = letter == 'w' || letter == 'f';
		if (letter == 'd' || letter == 's')
			assert_true(batch_take(&batch, &all[i], NULL));
	}
	if (!batch_add_partners(&batch, &(struct candidates){ all, count },
				&(struct node_table){ .nodes = nodes, .count = count }))
		return "too few";
	memset(partners, 0, sizeof(partners));
	for (unsigned i = batch.subject_count; i < batch.count; i++)
		partners[i - batch.subject_count] = batch.nodes[i]->name[0];
	return partners;
}

static void partners_are_idle_sound_alike_and_near(void **state)
{
	assert_string_equal(partners_among("iiiidiiii"), "dfc");
	assert_string_equal(partners_among("iwkpfbdbfpkk"), "abc");
	assert_string_equal(partners_among("dddiiiiiiii"), "defgh");
	assert_string_equal(partners_among("ssssk"), "");
	assert_string_equal(partners_among("iissssii"), "gb");
	assert_string_equal(partners_among("di"), "b");
	assert_string_equal(partners_among("ddbfp"), "too few");
	assert_string_equal(partners_among("sb"), "too few");
}

static void a_batch_is_of_one_kind_and_of_bounded_size(void **state)
{
	struct candidate one = { .kind = 1 }, other = { .kind = 2 };
	struct batch batch = { 0 };

	assert_true(batch_take(&batch, &one, NULL));
	assert_false(batch_take(&batch, &other, NULL));
	while (batch_take(&batch, &one, NULL))
		continue;
	assert_int_equal(batch.count, BATCH_SUBJECTS);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		WORLD_TEST(a_drained_leaf_that_shares_its_uplinks_passes_but_for_a_slow_node),
		WORLD_TEST(other_jobs_flows_fail_no_sound_node_and_hide_no_slow_one),
		WORLD_TEST(two_fabrics_in_one_partition_are_each_tested_by_themselves),
		WORLD_TEST(an_idle_batch_that_ends_one_node_into_another_fabric_fails_nobody),
		WORLD_TEST(the_only_idle_node_of_a_fabric_is_not_drained),
		WORLD_TEST(a_drained_leaf_that_reaches_only_itself_does_not_pass),
		WORLD_TEST(partners_are_idle_sound_alike_and_near),
		WORLD_TEST(a_batch_is_of_one_kind_and_of_bounded_size),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
