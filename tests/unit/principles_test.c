/*
 * The five principles of docs/architecture.md, each held over many seeded random
 * nodes, jobs and courses of events.
 */
#include <string.h>

#include "fixture.h"
#include "policy/max_drained.h"
#include "policy/placement.h"

#define SEEDS 400
#define EVENTS 200

static void clear_node(struct node *node)
{
	history_clear(&node->history);
	node->snapshot.adapter_count = node->snapshot.port_count = 0;
}

/* Rails that work, beside whatever else a healthy node may have, and a config that is true of it. */
static void make_healthy_node(struct node *node)
{
	struct rate rate = rate_of(dice_one_in(3) ? 2 : 4, SPEED_DDR + dice_below(SPEED_XDR - SPEED_DDR + 1));
	unsigned rails = 1 + dice_below(8);
	char config[128] = "";

	clear_node(node);
	for (unsigned i = 0; i < rails; i++)
		node_add(node)->rate = rate;
	for (unsigned others = dice_below(5); others > 0; others--) {
		struct port *port = dice_one_in(2) ? node_add(node) : node_add_port(node);

		port->layer = LAYER_INFINIBAND + dice_below(3);
		port->role = dice_one_in(4) ? ROLE_JUDGED + dice_below(4) : ROLE_JUDGED;
		port->state = port->layer == LAYER_INFINIBAND || dice_one_in(2) ? STATE_DOWN : STATE_ACTIVE;
		port->rate = rate_of(1, SPEED_SDR + dice_below(9));
		port->lacks_ip = port->layer == LAYER_ETHERNET && dice_one_in(2);
	}
	if (dice_one_in(2))
		text_format(config, sizeof(config), "Ports=%u Rate=%g\n", 1 + dice_below(rails),
			    (double)rate.mbps / 1000);
	node_configure(node, config);
}

static void spoil_a_reading(struct port *port)
{
	switch (dice_below(4)) {
	case 0:
		port->state = STATE_UNREAD;
		/* fall through */
	case 1:
		port->rate = (struct rate){ 0 };
		break;
	case 2:
		port->layer = LAYER_UNREAD;
		break;
	default:
		port->counters[dice_below(COUNTER_COUNT)] = COUNTER_UNREAD;
	}
}

static void a_healthy_node_never_fails_however_little_can_be_read(void **state)
{
	struct node *node = *state;
	struct port truth[16];

	for (unsigned seed = 0; seed < SEEDS; seed++) {
		dice_seed(seed);
		make_healthy_node(node);
		for (int look = 0; look < 20; look++) {
			if (dice_one_in(6))
				node_reboot(node);
			node->snapshot.ports[0].counters[COUNTER_RECEIVE] += dice_below(5);
			assert_string_equal(node_check(node, dice_below(2 * HOUR)), "ok");

			memcpy(truth, node->snapshot.ports, sizeof(truth));
			for (unsigned i = 0; i < node->snapshot.port_count; i++)
				if (dice_one_in(3))
					spoil_a_reading(&node->snapshot.ports[i]);
			node_check(node, dice_below(HOUR));
			assert_int_not_equal(node->verdict.severity, SEVERITY_FAIL);
			memcpy(node->snapshot.ports, truth, sizeof(truth));
		}
	}
}

static void break_a_port(struct port *port)
{
	port->state = STATE_DOWN + dice_below(4);
	port->lid = dice_below(2);
	port->rate = rate_of(dice_one_in(2) ? 1 : 4, SPEED_SDR + dice_below(9));
	port->counters[dice_below(COUNTER_COUNT)] += dice_below(12);
}

static void every_complaint_says_what_was_expected_and_no_list_leaves_no_port(void **state)
{
	struct node *node = *state;
	unsigned complaints = 0;

	for (unsigned seed = 0; seed < SEEDS * 5; seed++) {
		unsigned left = 0, avoided = 0;

		dice_seed(seed);
		make_healthy_node(node);
		node_check(node, 0);
		for (unsigned i = 0; i < node->snapshot.port_count; i++)
			if (dice_one_in(3))
				break_a_port(&node->snapshot.ports[i]);
		if (dice_one_in(4))
			node_remove_last(node);
		node_check(node, 10 * MINUTE);
		for_each_finding(finding, &node->verdict) {
			if (finding->severity > SEVERITY_NOTE) {
				assert_has(finding->message, ", expected ");
				complaints++;
			}
		}
		for (unsigned i = 0; i < node->snapshot.port_count; i++) {
			avoided += node->steering.avoid[i];
			left += !node->steering.avoid[i] && snapshot_is_live(&node->snapshot.ports[i]);
		}
		assert_true(avoided == 0 || left > 0);
	}
	assert_true(complaints > SEEDS);
}

/* One node and the controller's view of it, while checks, admins and reboots come in any order. */
struct world {
	struct drain_state drain_state;
	struct node_state node_state;
	struct moment now;
	int64_t last_unclean; /* on the drain state's lifetime */
	unsigned drains, undrains;
};

static struct condition any_condition(bool failing)
{
	return (struct condition){
		.by_health = dice_one_in(2),
		.observe = dice_one_in(10),
		.failing = failing,
		.clean = !failing && !dice_one_in(8),
		.code = failing ? CODE_DOWN : CODE_COUNT,
		.has_errors = failing && dice_one_in(20),
		.resume_after = 10 * MINUTE,
	};
}

static void act(struct world *world, const struct condition *condition, enum drain_step step)
{
	if (step == STEP_DRAIN) {
		assert_true(condition->failing && world->node_state.drained_by == BY_NOBODY &&
			    !world->node_state.busy);
		enum resume resume = drain_resume(&world->drain_state, condition, &world->node_state);
		world->node_state = (struct node_state){ .drained_by = BY_US,
							 .reason = { .code = condition->code, .resume = resume } };
		drain_note_made(&world->drain_state);
		world->drains++;
	} else if (step == STEP_UNDRAIN) {
		assert_true(world->node_state.drained_by == BY_US &&
			    world->node_state.reason.resume == RESUME_WHEN_CLEAN);
		assert_true(condition->by_health &&
			    world->drain_state.lifetime.now - world->last_unclean >= 10 * MINUTE);
		world->node_state.drained_by = BY_NOBODY;
		world->drain_state.owner = OWNER_NONE;
		world->undrains++;
	} else if (step != STEP_NONE) {
		assert_true(world->node_state.drained_by == BY_US && !world->node_state.busy);
	}
}

/* Runs the policy as lib/drain/node_drain.c does. Returns whether the controller was asked. */
static bool run_check(struct world *world, const struct condition *condition)
{
	world->now.uptime += 1 + dice_below(8 * MINUTE);
	if (!drain_concerns(&world->drain_state, condition))
		return false;
	drain_note_check(&world->drain_state, condition, &world->now);
	if (!condition->clean)
		world->last_unclean = world->drain_state.lifetime.now;
	if (!drain_must_ask(&world->drain_state, condition))
		return false;
	enum drain_step step = drain_decide(&world->drain_state, condition, &world->node_state);
	act(world, condition,
	    step == STEP_FORGIVE ? drain_decide(&world->drain_state, condition, &world->node_state) : step);
	return true;
}

static void meddle(struct world *world)
{
	if (dice_one_in(20))
		world->node_state = (struct node_state){ .drained_by = dice_one_in(3) ? BY_ADMIN : BY_NOBODY };
	if (dice_one_in(30))
		world->now = (struct moment){ .boot = { (char)('a' + dice_below(26)) }, .uptime = 1 };
	world->node_state.busy = dice_one_in(15);
}

static void only_a_failure_drains_only_our_drains_are_touched_and_all_of_them_clear(void **state)
{
	unsigned drains = 0, undrains = 0;

	for (unsigned seed = 0; seed < SEEDS; seed++) {
		struct world world = { .now = { "boot", DAY } };
		struct condition mended = { .by_health = true, .clean = true, .resume_after = 10 * MINUTE };
		bool failing = false;

		dice_seed(seed);
		for (int event = 0; event < EVENTS; event++) {
			failing ^= dice_one_in(10);
			meddle(&world);
			struct condition condition = any_condition(failing);
			bool may_be_ours = world.drain_state.owner != OWNER_NONE,
			     asked = run_check(&world, &condition);

			assert_false(asked && condition.observe);
			assert_false(asked && !failing && !(condition.by_health && may_be_ours));
		}
		world.node_state.busy = false;
		for (int event = 0; event < 20; event++)
			run_check(&world, &mended);
		assert_true(world.node_state.drained_by != BY_US ||
			    world.node_state.reason.resume != RESUME_WHEN_CLEAN);
		drains += world.drains;
		undrains += world.undrains;
	}
	assert_true(drains > SEEDS && undrains > SEEDS / 4);
}

static struct job_facts any_job(void)
{
	struct job_facts job = {
		.running = !dice_one_in(4),
		.batch = dice_one_in(2),
		.requeueable = dice_one_in(2),
		.multi_node = dice_one_in(2),
		.can_avoid_node = dice_one_in(2),
		.moves = dice_below(MOST_MOVES + 1),
	};

	job.requeued = !job.running && job.batch && dice_one_in(2);
	job.on_batch_host = job.batch && dice_one_in(2);
	job.held_back = job.on_batch_host || dice_one_in(2);
	return job;
}

static void no_work_is_lost_no_job_revived_and_none_moved_for_ever(void **state)
{
	bool seen[PLACE_REFUSE + 1] = { false };

	dice_seed(1);
	for (int round = 0; round < SEEDS * EVENTS; round++) {
		struct record node = { .severity = SEVERITY_NOTE + dice_below(4), .usable = dice_one_in(2) };
		enum drain_result drain_result = node.severity == SEVERITY_FAIL ? dice_below(3) : DRAIN_NOT_TRIED;
		enum mode_kind mode = dice_below(3);
		struct job_facts job = any_job();
		enum placement placement = placement_decide(mode, &node, drain_result, &job);
		bool moved = placement == PLACE_MOVE || placement == PLACE_MOVE_AND_EXCLUDE;

		seen[placement] = true;
		if (record_suits_strict(&node) || (mode != MODE_STRICT && drain_result == DRAIN_NOT_TRIED))
			assert_true(placement == PLACE_RUN && !placement_in_question(mode, &node, drain_result));
		if (moved || placement == PLACE_END)
			assert_true(job.running && job.held_back);
		if (moved)
			assert_true(job.batch && job.requeueable &&
				    (drain_result == DRAIN_IN_FORCE || job.moves < MOST_MOVES));
		if (placement == PLACE_MOVE_AND_EXCLUDE || placement == PLACE_EXCLUDE)
			assert_true(job.can_avoid_node);
		if (mode != MODE_STRICT && !job.multi_node)
			assert_true(placement == PLACE_RUN || placement == PLACE_MOVE);
		if (mode == MODE_STRICT && !record_suits_strict(&node) && job.running && job.held_back)
			assert_int_not_equal(placement, PLACE_RUN);
	}
	assert_null(memchr(seen, false, sizeof(seen)));
}

#define RACERS 32

enum stage {
	COUNTING,
	DRAINING,
	RECOUNTING,
	KEPT,
	GAVE_UP
};

static struct drain_count count_for(const enum stage stages[RACERS], unsigned self)
{
	struct drain_count drains = { .nodes = RACERS };

	for (unsigned i = 0; i < RACERS; i++) {
		bool drained = i != self && (stages[i] == RECOUNTING || stages[i] == KEPT);

		drains.others += drained;
		drains.ahead += drained && i < self;
	}
	return drains;
}

static enum stage advance(enum stage stage, enum max_drained_ruling ruling)
{
	if (stage == COUNTING)
		return ruling == MAX_DRAINED_KEEP ? DRAINING : GAVE_UP;
	if (stage == DRAINING || (ruling == MAX_DRAINED_WAIT && !dice_one_in(10)))
		return RECOUNTING;
	return ruling == MAX_DRAINED_KEEP ? KEPT : GAVE_UP;
}

static void nodes_that_drain_at_once_in_any_order_stay_within_the_cap(void **state)
{
	unsigned total = 0;

	for (unsigned seed = 0; seed < SEEDS; seed++) {
		enum stage stages[RACERS] = { COUNTING };
		unsigned kept = 0;

		dice_seed(seed);
		struct max_drained max_drained = { .least = 1 + dice_below(4) };
		for (unsigned ended = 0; ended < RACERS;) {
			unsigned self = dice_below(RACERS);
			struct drain_count drains = count_for(stages, self);

			if (stages[self] >= KEPT)
				continue;
			stages[self] = advance(stages[self], max_drained_rule(&max_drained, &drains));
			ended += stages[self] >= KEPT;
			kept += stages[self] == KEPT;
		}
		assert_true(kept >= 1 && kept <= max_drained.least);
		total += kept;
	}
	assert_true(total > SEEDS);
}

static void the_default_cap_is_a_tenth_of_the_cluster_and_at_least_two(void **state)
{
	const struct node *node = *state;

	assert_int_equal(max_drained_limit(&node->config.max_drained, &(struct drain_count){ .nodes = 4 }), 2);
	assert_int_equal(max_drained_limit(&node->config.max_drained, &(struct drain_count){ .nodes = 20009 }),
			 2000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		NODE_TEST(a_healthy_node_never_fails_however_little_can_be_read),
		NODE_TEST(every_complaint_says_what_was_expected_and_no_list_leaves_no_port),
		cmocka_unit_test(only_a_failure_drains_only_our_drains_are_touched_and_all_of_them_clear),
		cmocka_unit_test(no_work_is_lost_no_job_revived_and_none_moved_for_ever),
		cmocka_unit_test(nodes_that_drain_at_once_in_any_order_stay_within_the_cap),
		NODE_TEST(the_default_cap_is_a_tenth_of_the_cluster_and_at_least_two),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
