/* Which steps a node turns away, and what their users hear. */
#include "steer/job.h"

#include "fixture.h"

#define TOLD(topic) (1U << (topic))

static const struct record healthy = { .severity = SEVERITY_INFO, .usable = true };
static const struct record doubtful = { .severity = SEVERITY_WARN, .usable = true, .summary = "ib:slow mlx5_0:1" };
static const struct record true_scale = { .severity = SEVERITY_INFO, .usable = true, .true_scale = true };
static const struct record no_adapter = { .severity = SEVERITY_INFO };
static const struct job_state new_job;

static struct admission_step two_nodes(enum mode_kind mode)
{
	return (struct admission_step){
		.mode = mode, .multi_node_job = true, .multi_node_step = true, .memlock = UINT64_MAX
	};
}

static const struct admission *decide(const struct record *record, const struct job_state *job_state,
				      struct admission_step step)
{
	static struct admission admission;

	admission_decide(record, job_state, &step, &admission);
	return &admission;
}

static void assert_runs(const struct admission *admission, uint32_t topics)
{
	assert_string_equal(admission->refusal, "");
	assert_int_equal(admission->topics, topics);
}

static void a_healthy_node_says_nothing(void **state)
{
	assert_runs(decide(&healthy, &new_job, two_nodes(MODE_AUTO)), 0);
	assert_runs(decide(&healthy, &new_job, two_nodes(MODE_STRICT)), 0);
	assert_runs(decide(&no_adapter, &new_job, two_nodes(MODE_AUTO)), 0);
}

static void a_doubtful_node_warns_auto_refuses_strict_and_leaves_off_alone(void **state)
{
	const struct admission *admission = decide(&doubtful, &new_job, two_nodes(MODE_AUTO));

	assert_runs(admission, TOLD(TOPIC_VERDICT));
	assert_has(admission->lines[TOPIC_VERDICT], doubtful.summary);
	assert_has(decide(&doubtful, &new_job, two_nodes(MODE_STRICT))->refusal, doubtful.summary);
	assert_runs(decide(&doubtful, &new_job, two_nodes(MODE_OFF)), 0);
}

static void strict_needs_a_port(void **state)
{
	assert_has(decide(&no_adapter, &new_job, two_nodes(MODE_STRICT))->refusal, "no usable RDMA port");
}

static void the_prologs_refusal_holds_until_the_node_is_mended(void **state)
{
	const struct job_state refused = { .refused_run = 1 };

	assert_has(decide(&doubtful, &refused, two_nodes(MODE_OFF))->refusal, "cannot run on this node");
	assert_runs(decide(&healthy, &refused, two_nodes(MODE_AUTO)), 0);
}

/* slurmd may launch the script before it hears of the requeue. */
static void a_requeued_run_does_not_start_although_the_node_is_mended(void **state)
{
	const struct job_state requeued = { .refused_run = 1, .is_requeued = true };

	assert_has(decide(&healthy, &requeued, two_nodes(MODE_AUTO))->refusal, "was requeued");
}

static void a_barred_node_refuses_multi_node_steps_only(void **state)
{
	const struct record single_node_only = { .severity = SEVERITY_FAIL,
						 .single_node_only = true,
						 .summary = "ib:narrow" };
	struct admission_step step = two_nodes(MODE_OFF);

	assert_has(decide(&single_node_only, &new_job, step)->refusal, "takes no multi-node step");
	step.multi_node_step = false;
	assert_runs(decide(&single_node_only, &new_job, step), 0);
}

static void only_the_script_hears_why_its_job_was_moved(void **state)
{
	const struct job_state moved = { .moved = "moved off n2" };
	struct admission_step step = two_nodes(MODE_AUTO);

	assert_runs(decide(&healthy, &moved, step), 0);
	step.is_batch = true;
	assert_has(decide(&healthy, &moved, step)->lines[TOPIC_MOVED], "moved off n2");
}

static void locked_memory_matters_only_to_a_multi_node_job_with_rdma(void **state)
{
	struct admission_step step = two_nodes(MODE_AUTO);

	step.memlock = LEAST_MEMLOCK;
	assert_runs(decide(&healthy, &new_job, step), 0);
	step.memlock--;
	assert_runs(decide(&healthy, &new_job, step), TOLD(TOPIC_MEMLOCK));
	assert_runs(decide(&no_adapter, &new_job, step), 0);
	step.multi_node_job = step.multi_node_step = false;
	assert_runs(decide(&healthy, &new_job, step), 0);
}

static void the_compat_folder_matters_only_on_true_scale(void **state)
{
	struct admission_step step = two_nodes(MODE_AUTO);

	step.library_path = "/opt/lib:/usr/lib64/psm2-compat/";
	assert_runs(decide(&true_scale, &new_job, step), TOLD(TOPIC_PSM_COMPAT));
	assert_runs(decide(&healthy, &new_job, step), 0);
}

static void strict_refuses_either_mistake_and_tells_each_once(void **state)
{
	struct admission_step step = two_nodes(MODE_STRICT);

	step.library_path = "/usr/lib64/psm2-compat";
	assert_has(decide(&true_scale, &new_job, step)->refusal, "psm2-compat");
	step.memlock = 64 << 10;
	const struct admission *admission = decide(&true_scale, &new_job, step);
	assert_has(admission->refusal, "limit is 64 KiB");
	assert_int_equal(admission->topics, TOLD(TOPIC_PSM_COMPAT));
}

static void strict_only_warns_of_what_a_script_may_yet_put_right(void **state)
{
	struct admission_step step = two_nodes(MODE_STRICT);

	step.memlock = 64 << 10;
	step.may_raise_memlock = true;
	assert_runs(decide(&true_scale, &new_job, step), TOLD(TOPIC_MEMLOCK));
	step.library_path = "/usr/lib64/psm2-compat";
	assert_has(decide(&true_scale, &new_job, step)->refusal, "psm2-compat");
	step.may_change_libraries = true;
	assert_runs(decide(&true_scale, &new_job, step), TOLD(TOPIC_MEMLOCK) | TOLD(TOPIC_PSM_COMPAT));
}

static void a_renamed_device_is_told_but_refuses_nothing(void **state)
{
	const struct record renamed = { .severity = SEVERITY_INFO, .usable = true, .renamed = "opap3s0" };
	const struct admission *admission = decide(&renamed, &new_job, two_nodes(MODE_STRICT));

	assert_runs(admission, TOLD(TOPIC_RENAMED));
	assert_has(admission->lines[TOPIC_RENAMED], "PSM2 device under the name opap3s0");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_healthy_node_says_nothing),
		cmocka_unit_test(a_doubtful_node_warns_auto_refuses_strict_and_leaves_off_alone),
		cmocka_unit_test(strict_needs_a_port),
		cmocka_unit_test(the_prologs_refusal_holds_until_the_node_is_mended),
		cmocka_unit_test(a_requeued_run_does_not_start_although_the_node_is_mended),
		cmocka_unit_test(a_barred_node_refuses_multi_node_steps_only),
		cmocka_unit_test(only_the_script_hears_why_its_job_was_moved),
		cmocka_unit_test(locked_memory_matters_only_to_a_multi_node_job_with_rdma),
		cmocka_unit_test(the_compat_folder_matters_only_on_true_scale),
		cmocka_unit_test(strict_refuses_either_mistake_and_tells_each_once),
		cmocka_unit_test(strict_only_warns_of_what_a_script_may_yet_put_right),
		cmocka_unit_test(a_renamed_device_is_told_but_refuses_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
