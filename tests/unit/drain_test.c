/* Drains, over many seeded random courses of events. */
#include "policy/drain.h"

#include "fixture.h"
#include "policy/max_drained.h"

#define SEEDS 400
#define EVENTS 200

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
		drain_note_made(&world->drain_state, 0);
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
		cmocka_unit_test(only_a_failure_drains_only_our_drains_are_touched_and_all_of_them_clear),
		cmocka_unit_test(nodes_that_drain_at_once_in_any_order_stay_within_the_cap),
		NODE_TEST(the_default_cap_is_a_tenth_of_the_cluster_and_at_least_two),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
