/* The small texts that ib-check reads back: sysfs values, the job option and drain reasons. */
#include <string.h>

#include "fixture.h"
#include "model/mode.h"
#include "model/reason.h"
#include "probe/values.h"
#include "util/array.h"

static void rates_are_read_in_every_kernels_spelling_or_not_at_all(void **state)
{
	static const char *const unread[] = {
		"", "N/A", "0 GB/sec", "10 Gb/sec", "10 Gb/sec (0X SDR)", "-1 Gb/sec (1X)"
	};

	assert_string_equal(link_rate_text(values_rate("2.5 Gb/sec (1X SDR)")).text, "1X SDR 2.5 Gb/s");
	assert_string_equal(link_rate_text(values_rate("10 Gb/sec (4X)")).text, "4X SDR 10 Gb/s");
	assert_string_equal(link_rate_text(values_rate("40 Gb/sec (4X FDR10)")).text, "4X FDR10 40 Gb/s");
	assert_string_equal(link_rate_text(values_rate("168 Gb/sec (12X FDR)")).text, "12X FDR 168 Gb/s");
	assert_string_equal(link_rate_text(values_rate("1600 Gb/sec (4X GDR)")).text, "4X ? 1600 Gb/s");
	for (size_t i = 0; i < ARRAY_SIZE(unread); i++)
		assert_int_equal(values_rate(unread[i]).mbps, 0);
}

static void other_sysfs_values_are_never_guessed(void **state)
{
	assert_int_equal(values_state("5: ACTIVE_DEFER"), STATE_ACTIVE);
	assert_int_equal(values_state("0: NOP"), STATE_UNREAD);
	assert_int_equal(values_state("DOWN"), STATE_UNREAD);
	assert_int_equal(values_lid("0x157"), 343);
	assert_int_equal(values_lid("0xffff"), 0);
	assert_int_equal(values_counter("N/A (no PMA)"), COUNTER_UNREAD);
	assert_int_equal(values_pcie_link("8 GT/s", "16").mts, 8000);
	assert_int_equal(values_pcie_link("Unknown", "16").lanes, 0);
	assert_int_equal(values_pcie_link("2.5 GT/s PCIe", "255").lanes, 0);
	assert_true(values_gid_is_address("fd00:0000:0000:0000:0000:0000:0000:0001"));
	assert_false(values_gid_is_address("fe80:0000:0000:0000:0002:c903:0000:0001"));
	assert_true(values_is_pci_address("10001:3b:00.1"));
	assert_false(values_is_pci_address("mlx5_core.sf.2"));
}

static void only_read_only_product_data_marks_an_nvlink_manager(void **state)
{
	unsigned char vpd[] = "\x82\x02\x00NV\x90\x0e\x00VA\x0bSMDL=SW_MNG\x78";

	assert_true(values_vpd_manages_nvlink(vpd, sizeof(vpd)));
	assert_false(values_vpd_manages_nvlink(vpd, sizeof(vpd) - 4));
	vpd[5] = 0x91;
	assert_false(values_vpd_manages_nvlink(vpd, sizeof(vpd)));
}

static void a_mode_is_laid_over_the_default_or_refused_whole(void **state)
{
	static const char *const refused[] = { "", "stirct", "off,strict", "auto,", "verbose,x", NULL };
	struct mode mode = { .kind = MODE_STRICT };
	struct error error;

	for (size_t i = 0; i < ARRAY_SIZE(refused); i++)
		assert_int_equal(mode_parse(refused[i], &mode, &error), -1);
	assert_string_equal(mode_spelling(mode).text, "strict");
	assert_int_equal(mode_parse("Verbose", &mode, &error), 0);
	assert_string_equal(mode_spelling(mode).text, "strict,verbose");
	assert_int_equal(mode_parse("verbose,OFF", &mode, &error), 0);
	assert_string_equal(mode_spelling(mode).text, "off,verbose");
}

static void a_drain_is_ours_only_with_our_start_and_end(void **state)
{
	static const char *const theirs[] = {
		NULL,
		"ib:narrow cable",
		"see ib:down a:1 [ib-check]",
		"ib:down a:1 [ib-check] keep",
		"ib:down a:1 [ib-check] : RMA 17",
		"ib:down a:1 [ib-check] : RMA 17 : reboot issued",
	};
	struct reason reason;

	for (size_t i = 0; i < ARRAY_SIZE(theirs); i++)
		assert_false(reason_parse(theirs[i], &reason));
	assert_true(reason_parse("ib:down a:1 is DOWN [ib-check] : reboot issued : Not responding", &reason));
	assert_string_equal(reason.text, "ib:down a:1 is DOWN [ib-check]");
	assert_true(reason.appended);
	assert_int_equal(reason.code, CODE_DOWN);
}

static void a_reason_reads_back_what_it_says_and_nothing_from_a_name_in_it(void **state)
{
	char text[REASON_SIZE], summary[SUMMARY_SIZE] = "ib:narrow a:1 is 1X SDR 2.5 Gb/s, expected 4X; fw ";
	struct reason reason;

	memset(summary + strlen(summary), 'x', SUMMARY_SIZE - 1 - strlen(summary));
	reason_compose(text, summary, RESUME_BY_HAND_REPEATED);
	assert_true(reason_parse(text, &reason) && reason.endangers_fabric);
	assert_int_equal(reason.resume, RESUME_BY_HAND_REPEATED);
	assert_true(reason_parse("ib:narrow a:1 is 1X NDR; switch x is 1X SDR port 3 [ib-check]", &reason));
	assert_false(reason.endangers_fabric);
	assert_int_equal(reason.resume, RESUME_WHEN_CLEAN);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(rates_are_read_in_every_kernels_spelling_or_not_at_all),
		cmocka_unit_test(other_sysfs_values_are_never_guessed),
		cmocka_unit_test(only_read_only_product_data_marks_an_nvlink_manager),
		cmocka_unit_test(a_mode_is_laid_over_the_default_or_refused_whole),
		cmocka_unit_test(a_drain_is_ours_only_with_our_start_and_end),
		cmocka_unit_test(a_reason_reads_back_what_it_says_and_nothing_from_a_name_in_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
