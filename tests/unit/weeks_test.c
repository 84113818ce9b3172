/*
 * The drain rule over simulated weeks, in which cables, switches, subnet managers, reservations, reboots, power
 * saving and admins all act at random. SIMULATION_SEEDS runs each cluster that many times more.
 *
 * It holds the rule to this: a node that cannot serve is drained in time while the cap has room, and by default
 * whatever the cap if it has lost its fabric; a sound node is not drained, and is back in time; the cap holds; and
 * no admin's drain or text changes, which simulation.c sees to.
 */
#include <inttypes.h>

#include "simulation.h"
#include "util/array.h"

#define TICK (30 * SECOND)
#define LEAF_SIZE 16

/* While so many fail in service, they take turns for as long as it lasts. */
#define OUTAGE 64

enum trouble {
	TROUBLE_CABLE,
	TROUBLE_MAINTENANCE,
	TROUBLE_POWER,
	TROUBLE_ADMIN,
	TROUBLE_LEAF,
	TROUBLE_SM,
	TROUBLE_COUNT,
};

/* What the test knows of a host, and the rule does not. */
struct truth {
	int64_t ends[TROUBLE_COUNT]; /* 0 for one that it does not have */
	int64_t touched_at;	     /* by anything */
	int64_t singled_out_at;	     /* by anything that its leaf's other hosts did not share */
	int64_t cable_lost_at, unsound_at;
	int64_t overdue_since; /* it has been a node to drain, with room under the cap */
	bool had_company;      /* in this failure, or found the cap full */
};

static struct truth *truths;
static unsigned drains, flap_drains, returns, reboots_left, rebooting_leaf;
static int64_t next_reboot;

#define expect(host, condition) ((condition) ? (void)0 : explain(host, #condition))

static void explain(size_t host, const char *condition)
{
	fail_msg("n%zu of %zu at %" PRId64 " s: not %s; reason %s; comment %s", host, cluster.count,
		 EPOCH + cluster.now / SECOND, condition, cluster.table.nodes[host].ours.text,
		 cluster.hosts[host].comment);
}

static bool is_on(size_t host)
{
	return !cluster.table.nodes[host].powered_down;
}

/* A quiet node's checks change nothing, so they are left out, but for one before anything happens to it. */
static void wake(size_t host)
{
	if (is_on(host) && cluster.now - cluster.hosts[host].checked_at > INTERVAL) {
		cluster_check(host, CALLER_HEALTH);
		cluster_finish_checks();
	}
	truths[host].touched_at = cluster.now;
}

static void lose_link(size_t host)
{
	struct host *lost = &cluster.hosts[host];

	lost->losses += lost->cable != CABLE_DEAD && !lost->leaf_is_dead;
}

static void begin(size_t host, enum trouble trouble, int64_t span)
{
	struct slurm_node *node = &cluster.table.nodes[host];
	struct host *troubled = &cluster.hosts[host];

	if (truths[host].ends[trouble])
		return;
	wake(host);
	truths[host].ends[trouble] = cluster.now + span;
	if (trouble != TROUBLE_MAINTENANCE)
		truths[host].unsound_at = cluster.now;
	if (trouble == TROUBLE_CABLE || trouble == TROUBLE_LEAF)
		lose_link(host);
	if (trouble == TROUBLE_CABLE) {
		troubled->cable = CABLE_DEAD + dice_below(4);
		truths[host].cable_lost_at = cluster.now;
	}
	troubled->leaf_is_dead |= trouble == TROUBLE_LEAF;
	troubled->lacks_sm |= trouble == TROUBLE_SM;
	node->maintenance |= trouble == TROUBLE_MAINTENANCE;
	node->powered_down |= trouble == TROUBLE_POWER;
	if (trouble == TROUBLE_ADMIN)
		cluster_set_reason(host, "ticket 4711");
}

static void end(size_t host, enum trouble trouble)
{
	struct slurm_node *node = &cluster.table.nodes[host];
	struct host *troubled = &cluster.hosts[host];

	truths[host].ends[trouble] = 0;
	if (trouble == TROUBLE_CABLE)
		troubled->cable = CABLE_SOUND;
	troubled->leaf_is_dead &= trouble != TROUBLE_LEAF;
	troubled->lacks_sm &= trouble != TROUBLE_SM;
	node->maintenance &= trouble != TROUBLE_MAINTENANCE;
	node->powered_down &= trouble != TROUBLE_POWER;
	if (trouble == TROUBLE_POWER)
		cluster_boot(host, dice_one_in(3));
	if (trouble == TROUBLE_ADMIN)
		cluster_set_reason(host, NULL);
	if (trouble == TROUBLE_MAINTENANCE || trouble == TROUBLE_POWER || trouble == TROUBLE_ADMIN)
		truths[host].overdue_since = cluster.now;
}

static void begin_for(size_t first, size_t count, enum trouble trouble, int64_t span)
{
	for (size_t host = first; host < MIN(first + count, cluster.count); host++)
		begin(host, trouble, span);
}

static int64_t up_to(int64_t span)
{
	return TICK + dice_below((unsigned)span);
}

static void strike(void)
{
	static const char *const texts[] = { "", "rack 7", "[ib-check 2026-12-01: false alarm]", "{\"pod\": 7}" };
	size_t host = dice_below((unsigned)cluster.count), leaf_start = host - host % LEAF_SIZE;
	unsigned kind = dice_below(40);

	if (kind < 16) {
		begin_for(host, dice_one_in(5) ? 3 : 1, TROUBLE_CABLE, up_to(3 * HOUR));
	} else if (kind < 19) {
		begin_for(leaf_start, LEAF_SIZE, TROUBLE_LEAF, up_to(2 * HOUR));
	} else if (kind < 22 && !reboots_left) {
		rebooting_leaf = cluster.hosts[host].leaf;
		reboots_left = 2 + dice_below(4);
	} else if (kind < 23 && dice_one_in(1 + (unsigned)cluster.count / 200)) {
		begin_for(0, cluster.count, dice_one_in(3) ? TROUBLE_LEAF : TROUBLE_SM,
			  up_to(dice_one_in(2) ? MINUTE : HOUR / 2));
	} else if (kind < 26) {
		begin_for(host, 1 + dice_below(4), TROUBLE_MAINTENANCE, up_to(2 * HOUR));
	} else if (kind < 30) {
		begin_for(host, 1 + dice_below(MIN((unsigned)cluster.count / 2, 100)), TROUBLE_POWER,
			  up_to(kind < 28 ? HOUR : MINUTE));
	} else if (kind < 34) {
		begin(host, TROUBLE_ADMIN, up_to(HOUR));
	} else {
		wake(host);
		cluster_set_comment(host, texts[dice_below(ARRAY_SIZE(texts))]);
		truths[host].singled_out_at = cluster.now;
	}
}

static void reboot_leaf(void)
{
	begin_for((size_t)rebooting_leaf * LEAF_SIZE, LEAF_SIZE, TROUBLE_LEAF,
		  up_to(dice_one_in(3) ? 6 * MINUTE : MINUTE));
	reboots_left--;
	next_reboot = cluster.now + up_to(dice_one_in(3) ? MINUTE : 20 * MINUTE);
}

/* Its troubles end, its cable flaps, and an admin sees to a drain that waits for one. */
static void live(size_t host)
{
	struct truth *truth = &truths[host];
	const struct slurm_node *node = &cluster.table.nodes[host];

	for (enum trouble trouble = 0; trouble < TROUBLE_COUNT; trouble++) {
		if (!truth->ends[trouble])
			continue;
		truth->touched_at = cluster.now;
		if (trouble < TROUBLE_LEAF)
			truth->singled_out_at = cluster.now;
		if (truth->ends[trouble] <= cluster.now)
			end(host, trouble);
	}
	if (cluster.hosts[host].cable == CABLE_FLAPPING && dice_one_in(10)) {
		lose_link(host);
		truth->cable_lost_at = truth->unsound_at = cluster.now;
	}
	if (node->drained_by == BY_ADMIN && !truth->ends[TROUBLE_ADMIN])
		truth->ends[TROUBLE_ADMIN] = cluster.now + up_to(HOUR);
	if (node->drained_by == BY_US && node->ours.resume != RESUME_WHEN_CLEAN && dice_one_in(100)) {
		cluster_set_reason(host, NULL);
		truth->singled_out_at = truth->overdue_since = cluster.now;
	}
	if (!cluster_has_link(&cluster.hosts[host]) || !is_on(host))
		truth->unsound_at = cluster.now;
	else if (cluster.hosts[host].cable != CABLE_FLAPPING)
		truth->overdue_since = cluster.now; /* it can serve, if only between two looks of watch() */
}

static bool is_quiet(size_t host)
{
	const struct slurm_node *node = &cluster.table.nodes[host];

	return cluster.now - truths[host].touched_at > 2 * INTERVAL && !node->drained_by &&
	       !node->note.finding_count;
}

/* Whether two other hosts of its leaf have been through just what it has for a day, and could say so. */
static bool has_witnesses(size_t host)
{
	size_t first = host - host % LEAF_SIZE, found = 0;

	for (size_t other = first; other < MIN(first + LEAF_SIZE, cluster.count); other++)
		found += other != host && cluster.now - truths[other].singled_out_at > DAY &&
			 cluster.now - cluster.hosts[other].lost_answer_at > DAY &&
			 cluster.hosts[other].admins_text[0] == '\0' &&
			 cluster.table.nodes[other].drained_by != BY_ADMIN;
	return found >= 2;
}

struct tally {
	unsigned limit, counted, in_service, failing;
};

static bool is_counted(const struct slurm_node *node)
{
	return node->drained_by == BY_US && !node->ours.endangers_fabric &&
	       !(node->ours.has_lost_fabric && cluster.config.max_drained.is_default);
}

static struct tally take_tally(void)
{
	const struct max_drained *cap = &cluster.config.max_drained;
	struct tally tally = { 0 };
	unsigned nodes = 0;

	for (size_t host = 0; host < cluster.count; host++) {
		const struct slurm_node *node = &cluster.table.nodes[host];

		nodes += is_on(host) || node->drained_by == BY_US;
		tally.counted += is_counted(node);
		tally.in_service += is_on(host) && !node->drained_by;
		tally.failing += is_on(host) && !node->drained_by &&
				 (node->note.finding_count || !cluster_has_link(&cluster.hosts[host]));
	}
	tally.limit = MAX(cap->least, nodes * cap->share / 100000);
	return tally;
}

static void changed(size_t host, const struct drain *drain)
{
	const struct host *checked = &cluster.hosts[host];
	bool has_own_losses = cluster.now - truths[host].cable_lost_at <= DAY + HOUR;

	if (drain->outcome == OUTCOME_RETURNED) {
		expect(host, cluster_has_link(checked) || checked->is_uncounted);
		returns++;
		return;
	}
	if (drain->finding.code == CODE_FLAP) {
		expect(host, has_own_losses || !has_witnesses(host));
		truths[host].singled_out_at = truths[host].cable_lost_at = cluster.now;
		flap_drains++;
	}
	if (drain->outcome != OUTCOME_DRAINED)
		return;
	struct tally tally = take_tally();

	for (size_t other = 0; other < cluster.count; other++)
		tally.counted -= cluster.hosts[other].is_uncounted && is_counted(&cluster.table.nodes[other]);
	expect(host, drain->finding.has_lost_fabric == cluster_has_lost_fabric(checked));
	expect(host, !is_counted(&cluster.table.nodes[host]) || tally.counted <= tally.limit);
	expect(host, !cluster_has_link(checked) || drain->finding.code == CODE_FLAP);
	expect(host, !cluster.table.nodes[host].maintenance);
	expect(host, cluster.table.nodes[host].ours.resume == RESUME_WHEN_CLEAN || has_own_losses ||
			     drain->finding.code == CODE_FLAP);
	drains++;
}

static void watch(size_t host, struct tally tally)
{
	const struct slurm_node *node = &cluster.table.nodes[host];
	const struct host *watched = &cluster.hosts[host];
	struct truth *truth = &truths[host];
	bool has_room =
		tally.counted < tally.limit && (tally.in_service > 1 || !cluster.config.max_drained.is_default);
	bool flaps = watched->cable == CABLE_FLAPPING, cannot_serve = flaps || !cluster_has_link(watched);
	bool is_exempt = cluster_has_lost_fabric(watched) && cluster.config.max_drained.is_default;

	truth->had_company = (cannot_serve || node->note.finding_count) &&
			     (truth->had_company || !has_room || tally.failing > 2);
	if (!cannot_serve || (!is_exempt && (!has_room || tally.failing >= OUTAGE)) || node->drained_by ||
	    node->maintenance || !is_on(host) || cluster.now - watched->lost_answer_at < INTERVAL)
		truth->overdue_since = cluster.now;
	int64_t patience = truth->had_company && !is_exempt ? HOUR / 2 + 2 * INTERVAL : 3 * INTERVAL;

	expect(host, cluster.now - truth->overdue_since <= (flaps ? HOUR + HOUR / 2 : patience));

	/* Losses may count until the others have told of theirs. If they become the reason, they age out in a day.
	 */
	if (node->ours.code != CODE_FLAP && node_note_severity_of(&node->note, CODE_FLAP) == SEVERITY_FAIL)
		truth->unsound_at = cluster.now;
	int64_t sound_since = MAX(truth->unsound_at, watched->lost_answer_at);

	if (node->drained_by == BY_US && node->ours.resume == RESUME_WHEN_CLEAN && node->ours.code == CODE_FLAP)
		sound_since = MAX(sound_since, truth->cable_lost_at) + DAY;
	if (node->drained_by == BY_US && node->ours.resume == RESUME_WHEN_CLEAN)
		expect(host, cluster.now - sound_since <= cluster.config.resume_after + 2 * INTERVAL);
}

static void tick(void)
{
	if (dice_one_in(cluster.count < 100 ? 300 : 100))
		strike();
	if (reboots_left && cluster.now >= next_reboot)
		reboot_leaf();
	for (size_t host = 0; host < cluster.count; host++) {
		if (cluster.now - truths[host].touched_at > 2 * INTERVAL &&
		    (host + cluster.now / TICK) % (INTERVAL / TICK))
			continue;
		live(host);
		if (!is_on(host) || is_quiet(host))
			continue;
		if ((host + cluster.now / TICK) % (INTERVAL / TICK) == 0)
			cluster_check(host, CALLER_HEALTH);
		else if (!cluster.table.nodes[host].drained_by && dice_one_in(20))
			cluster_check(host, CALLER_PROLOG);
	}
	cluster_finish_checks();
}

static void simulate(size_t count, const char *config, int64_t span, unsigned seed)
{
	dice_seed(seed);
	cluster_start(count, config);
	cluster.knows_switches = seed % 2;
	cluster.is_hostile = true;
	cluster.changed = changed;
	truths = calloc(count, sizeof(*truths));
	reboots_left = 0;
	next_reboot = 0;
	for (size_t host = 0; host < count; host++) {
		cluster.hosts[host].leaf = (unsigned)(host / LEAF_SIZE);
		truths[host].cable_lost_at = truths[host].singled_out_at = -DAY;
	}
	for (int64_t end = cluster.now + span; cluster.now < end; cluster.now += TICK) {
		tick();
		if (cluster.now % INTERVAL)
			continue;
		struct tally tally = take_tally();

		for (size_t host = 0; host < count; host++)
			watch(host, tally);

		/* The cost of counting does not grow with the outage. */
		assert_in_range(cluster.table_loads, 0, 600);
		cluster.table_loads = 0;
	}
	free(truths);
	cluster_stop();
}

static void run(size_t count, const char *config, int64_t span, unsigned seeds)
{
	drains = flap_drains = returns = 0;
	seeds *= 1 + text_id(getenv("SIMULATION_SEEDS"));
	for (unsigned seed = 1; seed <= seeds; seed++)
		simulate(count, config, span, seed);
	assert_true(drains > 20 && flap_drains > 2 && returns > 20);
}

static void four_nodes(void **state)
{
	run(4, "", 14 * DAY, 6);
}

static void three_leaves_with_room_for_one(void **state)
{
	run(48, "MaxDrained=20", 14 * DAY, 4);
}

static void three_hundred_nodes(void **state)
{
	run(300, "", 7 * DAY, 2);
}

static void three_hundred_nodes_with_a_cap_on_everything(void **state)
{
	run(300, "MaxDrained=10%", 7 * DAY, 2);
}

static void two_thousand_nodes(void **state)
{
	run(2000, "", 7 * DAY, 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(four_nodes),
		cmocka_unit_test(three_leaves_with_room_for_one),
		cmocka_unit_test(three_hundred_nodes),
		cmocka_unit_test(three_hundred_nodes_with_a_cap_on_everything),
		cmocka_unit_test(two_thousand_nodes),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
