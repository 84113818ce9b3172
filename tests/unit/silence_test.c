/* The rule by which a job has hung. */
#include "fixture.h"
#include "job/silence.h"

#define GIB (UINT64_C(1) << 30)
#define HANG_MINUTES 10

static struct snapshot node;
static struct job_state job;
static int64_t now;
static bool has_company;

/* Lets minutes pass, each with that much traffic and a health check. Returns after how many it hangs, or 0. */
static int minutes_to_hang(int minutes, uint64_t bytes)
{
	for (int minute = 1; minute <= minutes; minute++) {
		node.ports[0].traffic += bytes;
		if (silence_take(&job, &node, now += MINUTE, has_company))
			return minute;
	}
	return 0;
}

static void have_fault(void)
{
	job.fault_at = 1;
	assert_int_equal(minutes_to_hang(1, 0), 0);
}

static int start_job(void **state)
{
	node.listed = true;
	node.abandoned = has_company = false;
	node.port_count = 2;
	node.ports[0] = (struct port){ "a:1", .state = STATE_ACTIVE, .traffic = 900 * GIB, .traffic_sources = 1 };
	node.ports[1] = (struct port){ "b:1", .state = STATE_ACTIVE, .traffic = 900 * GIB, .traffic_sources = 1 };
	job = (struct job_state){ .hang = HANG_MINUTES * MINUTE };
	return 0;
}

static void neither_silence_nor_a_fault_alone_is_a_hang(void **state)
{
	assert_int_equal(minutes_to_hang(30, 100 * GIB), 0);
	assert_int_equal(minutes_to_hang(30, 0), 0);
	have_fault();
	assert_int_equal(minutes_to_hang(600, 2 * GIB), 0);
}

static void only_silence_after_the_fault_counts(void **state)
{
	minutes_to_hang(30, 0);
	have_fault();
	assert_int_equal(minutes_to_hang(30, 0), HANG_MINUTES);
}

static void a_trickle_does_not_hide_a_hang_even_hours_after_the_fault(void **state)
{
	have_fault();
	assert_int_equal(minutes_to_hang(300, 100 * GIB), 0);
	assert_int_equal(minutes_to_hang(30, GIB / 2), HANG_MINUTES);
}

static void a_job_that_sends_in_bursts_has_not_hung(void **state)
{
	minutes_to_hang(30, 100 * GIB);
	have_fault();
	for (int burst = 0; burst < 20; burst++)
		assert_int_equal(minutes_to_hang(HANG_MINUTES - 1, 0) + minutes_to_hang(1, 100 * GIB), 0);
}

static void another_jobs_rate_does_not_make_this_one_look_silent(void **state)
{
	has_company = true;
	minutes_to_hang(30, 100 * GIB);
	has_company = false;
	minutes_to_hang(1, 100 * GIB);
	have_fault();
	assert_int_equal(minutes_to_hang(60, GIB / 100), 0);
}

static void a_cleared_counter_starts_the_silence_anew(void **state)
{
	have_fault();
	minutes_to_hang(HANG_MINUTES - 1, 0);
	node.ports[1].traffic = 0;
	assert_int_equal(minutes_to_hang(30, 0), 1 + HANG_MINUTES);
}

static void what_cannot_be_read_is_no_silence_unless_the_port_is_down(void **state)
{
	have_fault();
	node.abandoned = true;
	assert_int_equal(minutes_to_hang(30, 0), 0);
	node.abandoned = false;
	node.ports[1] = (struct port){ "b:1", .state = STATE_ACTIVE };
	assert_int_equal(minutes_to_hang(30, 0), 0);
	node.ports[1].state = STATE_DOWN;
	assert_int_equal(minutes_to_hang(30, 0), 1 + HANG_MINUTES);
}

static void a_port_that_comes_back_does_not_raise_the_jobs_rate(void **state)
{
	node.port_count = 1;
	minutes_to_hang(5, GIB / 100);
	node.port_count = 2;
	minutes_to_hang(5, GIB / 100);
	have_fault();
	assert_int_equal(minutes_to_hang(60, GIB / 100), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(neither_silence_nor_a_fault_alone_is_a_hang, start_job),
		cmocka_unit_test_setup(only_silence_after_the_fault_counts, start_job),
		cmocka_unit_test_setup(a_trickle_does_not_hide_a_hang_even_hours_after_the_fault, start_job),
		cmocka_unit_test_setup(a_job_that_sends_in_bursts_has_not_hung, start_job),
		cmocka_unit_test_setup(another_jobs_rate_does_not_make_this_one_look_silent, start_job),
		cmocka_unit_test_setup(a_cleared_counter_starts_the_silence_anew, start_job),
		cmocka_unit_test_setup(what_cannot_be_read_is_no_silence_unless_the_port_is_down, start_job),
		cmocka_unit_test_setup(a_port_that_comes_back_does_not_raise_the_jobs_rate, start_job),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
