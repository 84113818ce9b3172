#include <stdlib.h>
#include <string.h>

#include "config/keys.h"
#include "fixture.h"
#include "util/array.h"

/* Returns the error, or NULL. */
static const char *parse(struct node *node, const char *text)
{
	static struct error error;
	char *copy = strdup(text);

	config_free(&node->config);
	int result = config_from_text(&node->config, copy, strlen(text), &error);
	free(copy);
	return result < 0 ? error.text : NULL;
}

static void every_way_of_typing_a_line_means_the_same(void **state)
{
	static const char *const spellings[] = {
		"NodeName=n[1-4] Ports=2 Rate=2.5 Exclude=a:1,b Warn=slow\n",
		"NODENAME=N[1-4] PORTS=2 RATE=2.5 EXCLUDE=A:1,B WARN=SLOW",
		"\tnodename\t=\tn[1-4]\tports = 2  rate= 2.50 exclude =a:1, b warn=slow  \n\n",
		"NodeName=\"n[1-4]\" Ports='2' Rate = \"2.5\" Exclude=\"a:1 , b\" Warn='slow'",
		"# it's \"quoted\" \\\nNodeName=x,n1 Ports=2 Rate=2.5 Exclude=a:1,b Warn=slow# why = because",
		"NodeName=n1 \\\n# Off=slow \\\n\n Ports=2 Rate=2.5 \\\n # a\nExclude=a:1,b Warn=slow",
		"#NodeName=n1 \\\n#  Ports=8 \\\n  # Rate=1\n  Ports=2 Rate=2.5 Exclude=a:1,b Warn=slow # \\",
		"NodeName=n[1-4] \\\n  Ports=2 \\  # two\n  Rate=2.5 Exclude=a:1,\\\n b Warn=slow \\",
		"\xef\xbb\xbfNodeName=n[1-4] Ports=2 \\\r\n Rate=2.5\r\n\r\nExclude=a:1,b\r\nWarn=slow\r\n",
		"Rate=2.5\xc2\xa0Ports=2 NodeName=ALL\rExclude=a:1,b, Warn=slow\r",
		"NodeName=\"n2 n1  x[1, 3 - 4]\" Ports=2 Rate=2.5 Exclude=a:1,b Warn=slow",
		"  NodeName=n9 Ports=9\n  Ports=2 Rate=2.5\nNodeName=DEFAULT\n Exclude=a:1,b Warn=slow",
		"NodeName=n[01-04] Ports=9\nNodeName=n10,n[2-9] Ports=9\nPorts=2 Rate=2.5 Exclude=a:1,b Warn=slow",
	};
	struct node *node = *state;
	const struct config *config = &node->config;

	for (size_t i = 0; i < ARRAY_SIZE(spellings); i++) {
		node_configure(node, spellings[i]);
		assert_int_equal(config->expectation_count, 1);
		assert_int_equal(config->expectations[0].count, 2);
		assert_int_equal(config->expectations[0].least_mbps, 2500);
		assert_int_equal(config->exclude.count, 2);
		assert_true(config_names_cover(&config->exclude, "a:1") &&
			    config_names_cover(&config->exclude, "b:2"));
		assert_false(config_names_cover(&config->exclude, "a:10") ||
			     config_names_cover(&config->exclude, "b1:1"));
		assert_int_equal(config->codes[CODE_SLOW].to, SEVERITY_WARN);
	}
}

static void a_mistake_is_named_with_its_line(void **state)
{
	static const char *const mistakes[][2] = {
		{ "\nPrts=1", "conf:2: unknown key \"Prts\"; the keys are NodeName, Ports" },
		{ "Ports=1 \\\n\\\n Rate=1e3", "conf:3: Rate=1e3: expected a number of Gb/s" },
		{ "Ports=1 \\\n# Rate=1 \\\n\n Rate=1e3", "conf:4: Rate=1e3: expected a number of Gb/s" },
		{ "NodeName=a\n\n  Ports=8", "conf:3: this line is for every node" },
		{ "NodeName=a Fail=slow\n  Ports=8", "conf:2: this line is for every node" },
		{ "NodeName=a \\\n# Ports=4 \\\nPorts=8", "conf:3: this line is for every node" },
		{ "#NodeName=a \\\n  Ports=8", "conf:2: the backslash above is in a comment" },
		{ "#NodeName=a \\\n \n\n  Ports=8", "conf:4: the backslash above is in a comment" },
		{ "#NodeName=a \\ # GPUs\n  Ports=8", "conf:2: the backslash above is in a comment" },
		{ "NodeName=a \\\n Fail=slow # Rate=4 \\ \n Ports=8",
		  "conf:3: the backslash above is in a comment" },
		{ "Ports=ALL", "conf:1: Ports=ALL: say how many" },
		{ "Ports=1 \\\n Rate=1\r\nFail=slo", "conf:3: Fail=slo: unknown code \"slo\"" },
		{ "NodeName=other Ports=-1", "conf:1: Ports=-1: expected a count" },
		{ "Ports=8x", "Ports=8x: expected a count" },
		{ "Ports=99999999999999999999", "expected a count" },
		{ "Ports=2000", "at most 1024 ports" },
		{ "Ports=1 Rate=2,5", "Rate=2,5: expected a number" },
		{ "Rate=100", "needs Ports= on the same line" },
		{ "Ports= Rate=100", "Ports= has no value" },
		{ "Ports=1 Ports=2", "Ports= stands twice" },
		{ "Ports 1", "expected Key=Value, found \"Ports\"" },
		{ "Exclude=\"a:1", "the quote after Exclude= is not closed" },
		{ "Exclude=a:0", "expected devices or ports" },
		{ "NodeName=gpu[01- Ports=1", "NodeName=gpu[01-: its \"[\" is not closed" },
		{ "NodeName=gpu[9-1]", "expected rising ranges" },
		{ "NodeName=gpu1]", "\"]\" cannot be part" },
		{ "NodeName=a[1-9999]b[1-9999]", "more than 1000000 hosts" },
		{ "Fail=no-sm", "no-sm cannot be made to fail" },
		{ "Fail=slow Off=slow", "gives slow two severities" },
		{ "Warn=slow Note=slow", "gives slow two severities" },
		{ "Verify=eror", "Verify=eror: unknown code" },
		{ "FlapsPerHour=0", "expected a count from 1 to 20" },
		{ "FlapsPerDay=21", "expected a count from 1 to 20" },
		{ "ErrorsPerHour=1.5", "expected a count from 1 to 10000" },
		{ "BitErrorRate=1e12", "expected a rate from 1e-18 to 1e-6" },
		{ "BitErrorRate=nan", "expected a rate" },
		{ "BitErrorRate=1e-12/s", "expected a rate" },
		{ "AdminComment=off", "AdminComment=off: expected yes or no" },
		{ "Steer=psm2", "expected some of openib,ucx,nccl,nvshmem,psm3" },
		{ "MaxDrained=101%", "expected a count, or a share" },
		{ "Timeout=0", "expected a time from 10ms" },
		{ "ResumeAfter=10 m", "expected Key=Value, found \"m\"" },
		{ "Metrics=here.prom", "expected an absolute path" },
		{ "Action=\033[2J", "Action=\\x1b[2J: expected drain or observe" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(mistakes); i++)
		assert_has(parse(*state, mistakes[i][0]), mistakes[i][1]);
}

static void the_good_lines_outlast_a_bad_one(void **state)
{
	struct node *node = *state;

	assert_has(parse(node, "Ignore=a\nPorts=4 Rate=fast\nOops\nSteer=none"), "conf:2:");
	assert_int_equal(node->config.ignore.count, 1);
	assert_int_equal(node->config.steer, 0);
	assert_int_equal(node->config.expectation_count, 0);
}

static void ports_lines_add_up_and_for_other_keys_the_last_wins(void **state)
{
	struct node *node = *state;

	node_configure(node,
		       "Ports=1 Exclude=a Warn=narrow Off=pcie Timeout=1m MaxDrained=4\n"
		       "NodeName=n1 Ports=b:1,c Exclude=none Warn=init Fail=pcie Timeout=1.5 MaxDrained=2.5%");
	assert_int_equal(node->config.expectation_count, 3);
	assert_int_equal(node->config.exclude.count, 0);
	assert_false(node->config.codes[CODE_NARROW].moved);
	assert_int_equal(node->config.codes[CODE_PCIE].to, SEVERITY_FAIL);
	assert_int_equal(node->config.timeout, 1500);
	assert_int_equal(node->config.max_drained.share, 2500);
	assert_string_equal(node->config.max_drained.nodes, "n1");
}

static void a_list_of_codes_or_libraries_takes_the_place_of_the_default(void **state)
{
	struct node *node = *state;
	const struct config *config = &node->config;

	node_configure(node, "verify=FLAP,narrow Note=slow Steer=NVSHMEM,psm3\nNote=firmware");
	for (enum code code = 0; code < CODE_COUNT; code++) {
		assert_int_equal(config->verify[code], code == CODE_FLAP || code == CODE_NARROW);
		assert_int_equal(config->codes[code].moved, code == CODE_FIRMWARE);
	}
	assert_int_equal(config->codes[CODE_FIRMWARE].to, SEVERITY_INFO);
	assert_int_equal(config->steer, STEER_NVSHMEM | STEER_PSM3);
	node_configure(node, "Verify=none");
	assert_false(config->verify[CODE_ERRORS]);
	assert_int_equal(config->steer, STEER_OPENIB | STEER_UCX | STEER_NCCL | STEER_NVSHMEM | STEER_PSM3);
}

static void each_limit_of_a_link_has_its_key(void **state)
{
	struct node *node = *state;
	const struct link_limits *limits = &node->config.limits;

	node_configure(node, "FlapsPerHour=1 FlapsPerDay=20 ErrorsPerHour=50 BitErrorRate=2.5E-11");
	assert_int_equal(limits->flaps_per_hour, 1);
	assert_int_equal(limits->flaps_per_day, CONFIG_MAX_FLAPS);
	assert_int_equal(limits->errors_per_hour, 50);
	assert_true(limits->bit_error_rate == 2.5e-11);
}

static void the_defaults_are_those_that_the_table_of_keys_states(void **state)
{
	static const enum key keys[] = { KEY_STEER,	      KEY_TRANSPORT,	  KEY_ACTION,
					 KEY_TIMEOUT,	      KEY_BOOT_WAIT,	  KEY_RESUME_AFTER,
					 KEY_VERIFY,	      KEY_FLAPS_PER_HOUR, KEY_FLAPS_PER_DAY,
					 KEY_ERRORS_PER_HOUR, KEY_BIT_ERROR_RATE };
	struct node *node = *state;
	struct config defaults;
	char text[512] = "";

	config_init(&defaults);
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		text_append(text, sizeof(text), "%s=%s\n", keys_table[keys[i]].name, keys_table[keys[i]].fallback);
	node_configure(node, text);
	assert_int_equal(node->config.steer, defaults.steer);
	assert_int_equal(node->config.transport, defaults.transport);
	assert_int_equal(node->config.observe, defaults.observe);
	assert_int_equal(node->config.timeout, defaults.timeout);
	assert_int_equal(node->config.boot_wait, defaults.boot_wait);
	assert_int_equal(node->config.resume_after, defaults.resume_after);
	assert_memory_equal(node->config.verify, defaults.verify, sizeof(defaults.verify));
	assert_int_equal(node->config.limits.flaps_per_hour, defaults.limits.flaps_per_hour);
	assert_int_equal(node->config.limits.flaps_per_day, defaults.limits.flaps_per_day);
	assert_int_equal(node->config.limits.errors_per_hour, defaults.limits.errors_per_hour);
	assert_true(node->config.limits.bit_error_rate == defaults.limits.bit_error_rate);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		NODE_TEST(every_way_of_typing_a_line_means_the_same),
		NODE_TEST(a_mistake_is_named_with_its_line),
		NODE_TEST(the_good_lines_outlast_a_bad_one),
		NODE_TEST(ports_lines_add_up_and_for_other_keys_the_last_wins),
		NODE_TEST(a_list_of_codes_or_libraries_takes_the_place_of_the_default),
		NODE_TEST(each_limit_of_a_link_has_its_key),
		NODE_TEST(the_defaults_are_those_that_the_table_of_keys_states),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
