/* What the kernel's log, AER and RoCE's counters make of a node over time, and the events that they are. */
#include <string.h>

#include "fixture.h"

/* Checks the node that much later, and returns its new events, with semicolons. */
static const char *events(struct node *node, int64_t later)
{
	static char all[4 * EVENT_TEXT_SIZE];
	size_t known = node->history.log.count;
	char text[EVENT_TEXT_SIZE];

	node_check(node, later);
	all[0] = '\0';
	for (size_t i = known; i < node->history.log.count; i++) {
		assert_true(link_event_hurts(&node->history.log.events[i].event));
		link_event_describe(&node->history.log.events[i].event, "", text);
		text_append(all, sizeof(all), "%s%s", all[0] ? "; " : "", text);
	}
	return all;
}

/* The snapshot keeps the record, as it does when a check takes one in twice. */
static void kernel_logs(struct node *node, const char *pci, enum incident incident, int64_t age)
{
	struct kernel_log *log = &node->snapshot.log;
	struct logged *entry = &log->entries[log->count++];

	*entry = (struct logged){ .incident = incident, .count = 1, .number = log->next++, .age = age };
	text_copy(entry->pci, sizeof(entry->pci), pci);
}

static struct port *known_port(struct node *node)
{
	struct port *port = node_add(node);

	assert_string_equal(node_check(node, MINUTE), "ok");
	return port;
}

static struct port *known_roce_port(struct node *node)
{
	struct port *port = node_add(node);

	port->layer = LAYER_ETHERNET;
	port->crc_errors = 1;
	for (int counter = 0; counter < RETRY_COUNT; counter++)
		port->retries[counter] = 1;
	assert_string_equal(node_check(node, MINUTE), "ok");
	return port;
}

static const char *message(const struct node *node)
{
	return node->verdict.findings[0].message;
}

static void a_crash_is_one_event_and_a_warning_for_an_hour(void **state)
{
	kernel_logs(*state, node_adapter(*state, known_port(*state))->pci, INCIDENT_CRASH, 0);
	assert_string_equal(events(*state, MINUTE), "mlx5_0 was reported by the kernel for a firmware crash");
	assert_string_equal(events(*state, MINUTE), "");
	assert_string_equal(node_check(*state, 57 * MINUTE), "warn driver mlx5_0");
	assert_string_equal(node_check(*state, 3 * MINUTE), "ok");
}

static void the_first_look_at_the_log_leaves_out_what_is_long_past(void **state)
{
	kernel_logs(*state, node_adapter(*state, known_port(*state))->pci, INCIDENT_CRASH, 2 * HOUR);
	assert_string_equal(events(*state, MINUTE), "");
	assert_string_equal(node_check(*state, 0), "ok");
}

static void the_log_is_read_anew_after_a_boot(void **state)
{
	struct node *node = *state;
	const char *pci = node_adapter(node, known_port(node))->pci;

	node->snapshot.log.next = 5000;
	node_check(node, MINUTE);
	node_reboot(node);
	node->snapshot.log.next = 10;
	kernel_logs(node, pci, INCIDENT_TIMEOUT, 0);
	assert_string_equal(node_check(node, 0), "warn driver mlx5_0");
}

static void a_link_keeps_the_cause_that_it_went_down_with(void **state)
{
	struct port *port = known_port(*state), *other = known_port(*state);

	kernel_logs(*state, node_adapter(*state, port)->pci, INCIDENT_CRASH, 0);
	kernel_logs(*state, node_adapter(*state, port)->pci, INCIDENT_HOT_MODULE, 0);
	port->state = other->state = STATE_DOWN;
	node_check(*state, MINUTE);
	assert_string_equal(node_check(*state, DAY), "fail down mlx5_0:1");
	assert_has(message(*state), "as before; the kernel reported an overheated module");
	assert_null(strstr(((struct node *)*state)->verdict.findings[1].message, "kernel"));

	port->state = other->state = STATE_ACTIVE;
	assert_string_equal(node_check(*state, MINUTE), "ok");
	port->state = STATE_DOWN;
	assert_string_equal(node_check(*state, MINUTE), "fail down mlx5_0:1");
	assert_null(strstr(message(*state), "kernel"));
}

static void a_card_that_is_gone_has_its_cause_too(void **state)
{
	known_port(*state);
	kernel_logs(*state, node_adapter(*state, known_port(*state))->pci, INCIDENT_HOT_CARD, 0);
	node_remove_last(*state);
	assert_string_equal(node_check(*state, MINUTE), "fail absent mlx5_1");
	assert_has(message(*state), "; the kernel reported overheating");
}

static void a_card_that_was_never_in_use_is_left_alone(void **state)
{
	known_port(*state);
	struct port *idle = node_add(*state);

	idle->state = STATE_DOWN;
	kernel_logs(*state, node_adapter(*state, idle)->pci, INCIDENT_SLOT_POWER, 0);
	assert_string_equal(events(*state, MINUTE), "");
	assert_string_equal(node_check(*state, 0), "ok");
}

static void forgetting_ends_the_warning(void **state)
{
	struct node *node = *state;

	kernel_logs(node, node_adapter(node, known_port(node))->pci, INCIDENT_HOT_CARD, 0);
	assert_string_equal(node_check(node, MINUTE), "warn driver mlx5_0");
	history_forget(&node->history, "mlx5_0");
	assert_string_equal(events(node, MINUTE), "");
	assert_string_equal(node_check(node, 0), "ok");
}

static void only_a_rise_in_pcie_errors_counts_and_only_uncorrected_ones_can_fail(void **state)
{
	int64_t *aer = node_adapter(*state, known_port(*state))->aer;
	int64_t *corrected = &aer[INCIDENT_CORRECTED_ABOVE - FIRST_AER_INCIDENT];

	node_configure(*state, "Fail=pcie");
	aer[0] = *corrected = 1 + 40;
	assert_string_equal(node_check(*state, MINUTE), "ok");
	*corrected += 3000;
	assert_string_equal(events(*state, MINUTE),
			    "mlx5_0 had corrected PCIe errors at a hop above it (3000 counted)");
	assert_string_equal(node_check(*state, 0), "warn pcie mlx5_0");
	aer[0]++;
	assert_string_equal(node_check(*state, MINUTE), "fail pcie mlx5_0");
	node_configure(*state, "Note=pcie");
	assert_string_equal(node_check(*state, 0), "ok");
	node_configure(*state, "");
	assert_string_equal(node_check(*state, 61 * MINUTE), "ok");
}

static void corrected_pcie_errors_warn_only_at_a_thousand_an_hour(void **state)
{
	int64_t *corrected =
		&node_adapter(*state, known_port(*state))->aer[INCIDENT_CORRECTED - FIRST_AER_INCIDENT];

	node_configure(*state, "Warn=pcie");
	*corrected = 1;
	for (int check = 0; check < 60; check++) {
		*corrected += 150;
		assert_string_equal(events(*state, 10 * MINUTE), "");
		assert_string_equal(node_check(*state, 0), "ok");
	}
	node_check(*state, HOUR);
	for (int check = 1; check < 60; check++) {
		*corrected += 200;
		assert_string_equal(node_check(*state, 10 * MINUTE), check < 5 ? "ok" : "warn pcie mlx5_0");
	}
	for (int check = 0; check < 12; check++) {
		*corrected += 1;
		node_check(*state, 10 * MINUTE);
	}
	assert_string_equal(node_check(*state, 0), "ok");
}

static void a_rise_in_pcie_errors_that_may_be_old_is_no_finding(void **state)
{
	struct adapter *adapter = node_adapter(*state, known_port(*state));

	adapter->aer[0] = 1;
	node_check(*state, MINUTE);
	adapter->aer[0]++;
	assert_string_equal(node_check(*state, 61 * MINUTE), "ok");
	adapter->aer_functions = 2;
	adapter->aer[0] += 9;
	assert_string_equal(node_check(*state, MINUTE), "ok");
	adapter->aer[0]++;
	assert_string_equal(node_check(*state, 59 * MINUTE), "warn pcie mlx5_0");
}

static void an_old_record_stays_old_when_the_first_read_was_cut_short(void **state)
{
	struct node *node = *state;
	const char *pci = node_adapter(node, known_port(node))->pci;

	node->snapshot.log = (struct kernel_log){ .next = 5000, .is_cut_short = true };
	node_check(node, MINUTE);
	node->snapshot.log.is_cut_short = false;
	kernel_logs(node, pci, INCIDENT_CRASH, DAY);
	assert_string_equal(node_check(node, MINUTE), "ok");
}

static void the_members_of_a_bond_share_its_address(void **state)
{
	struct port *active = known_roce_port(*state), *standby = known_roce_port(*state);

	strcpy(active->master, "bond0");
	strcpy(standby->master, "bond0");
	standby->lacks_ip = true;
	node_configure(*state, "Ports=2");
	assert_string_equal(events(*state, MINUTE), "");
	assert_string_equal(node_check(*state, 0), "ok");
	active->lacks_ip = true;
	assert_string_equal(node_check(*state, MINUTE), "fail address mlx5_0:1");
	node_configure(*state, "");
	assert_string_equal(node_check(*state, 0), "warn address mlx5_0:1");
}

static void a_bond_with_an_unreadable_member_is_unknown(void **state)
{
	struct port *active = known_roce_port(*state), *standby = known_roce_port(*state);

	strcpy(standby->master, "bond0");
	standby->lacks_ip = standby->is_enslaved = true;
	active->state = STATE_UNREAD;
	node_configure(*state, "Ports=2");
	assert_has(node_check(*state, MINUTE), "unknown");
	node_configure(*state, "Ports=1");
	assert_has(node_check(*state, MINUTE), "unknown");

	/* The probe ends between the backup's GIDs and its bond. */
	active->state = STATE_ACTIVE;
	strcpy(active->master, "bond0");
	standby->master[0] = '\0';
	standby->state = STATE_UNREAD;
	node_configure(*state, "Ports=2");
	assert_has(node_check(*state, MINUTE), "unknown");
}

static void crc_errors_warn_past_the_bit_error_rate_and_a_job_start_agrees(void **state)
{
	struct port *port = known_roce_port(*state);

	port->rate.mbps = 400000;
	node_configure(*state, "Ports=1");
	port->crc_errors += 500;
	assert_string_equal(node_check(*state, 10 * MINUTE), "ok");
	port->crc_errors += 70000;
	assert_string_equal(events(*state, 10 * MINUTE), "mlx5_0:1 had a burst of 70000 CRC errors");
	port->crc_errors = 0;
	assert_string_equal(node_check(*state, MINUTE), "warn errors mlx5_0:1");
	assert_has(message(*state), "CRC errors in 20m, a bit error rate");
}

static void crc_errors_around_a_loss_do_not_count(void **state)
{
	struct port *port = known_roce_port(*state);

	port->crc_errors += 70000;
	port->counters[COUNTER_LINK_DOWNED]++;
	assert_string_equal(node_check(*state, 10 * MINUTE), "ok");
}

static void timeouts_and_retransmits_are_events_and_no_finding(void **state)
{
	struct port *port = known_roce_port(*state);

	port->retries[RETRY_RETRANSMITS] += 20;
	assert_string_equal(events(*state, MINUTE), "");
	port->retries[RETRY_RETRANSMITS] += 5000;
	assert_string_equal(events(*state, MINUTE), "mlx5_0:1 had retransmits (5000 counted)");
	port->retries[RETRY_TIMEOUTS] += 7;
	assert_string_equal(events(*state, MINUTE), "mlx5_0:1 had transport timeouts (7 counted)");
	assert_string_equal(node_check(*state, 10 * MINUTE), "ok");
}

static void a_fall_in_rate_is_an_event_and_a_rise_is_none(void **state)
{
	struct port *port = known_port(*state);
	struct weak_hop *hop = &node_adapter(*state, port)->weak_hop;

	port->rate = rate_of(2, SPEED_NDR);
	assert_string_equal(events(*state, MINUTE), "mlx5_0:1 fell from 400 Gb/s to 200 Gb/s");
	*hop = (struct weak_hop){ 1, { 8000, 16 }, { 32000, 16 } };
	assert_string_equal(events(*state, MINUTE), "mlx5_0 fell to 8 GT/s x16 on PCIe");
	assert_string_equal(events(*state, MINUTE), "");
	hop->actual.mts = 16000;
	port->rate = rate_of(4, SPEED_NDR);
	assert_string_equal(events(*state, MINUTE), "");
}

static void a_lost_address_is_one_event_and_can_be_accepted(void **state)
{
	struct node *node = *state;
	struct port *port = known_roce_port(node);

	known_roce_port(node)->gids.addressed = 4;
	port->lacks_ip = true;
	assert_string_equal(events(node, MINUTE), "mlx5_0:1 lost its IP address");
	assert_string_equal(events(node, MINUTE), "");
	assert_string_equal(node_check(node, 0), "warn address mlx5_0:1");
	history_forget(&node->history, "mlx5_0:1");
	assert_string_equal(node_check(node, MINUTE), "ok");
}

static void the_config_sets_the_limits_of_flap_and_errors(void **state)
{
	struct port *port = known_port(*state);

	port->counters[COUNTER_LINK_DOWNED] += 6;
	assert_string_equal(node_check(*state, MINUTE), "fail flap mlx5_0:1");
	node_configure(*state, "FlapsPerHour=7 FlapsPerDay=7");
	assert_string_equal(node_check(*state, 0), "ok");
	port->counters[COUNTER_INTEGRITY] += 4;
	assert_string_equal(node_check(*state, 10 * MINUTE), "ok");
	node_configure(*state, "Off=flap ErrorsPerHour=4");
	assert_string_equal(node_check(*state, 0), "fail errors mlx5_0:1");
	port->counters[COUNTER_SYMBOL] += 10;
	node_configure(*state, "Off=flap");
	assert_string_equal(node_check(*state, 0), "ok");
	node_configure(*state, "Off=flap BitErrorRate=1e-15");
	assert_string_equal(node_check(*state, 0), "fail errors mlx5_0:1");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		NODE_TEST(a_crash_is_one_event_and_a_warning_for_an_hour),
		NODE_TEST(the_first_look_at_the_log_leaves_out_what_is_long_past),
		NODE_TEST(the_log_is_read_anew_after_a_boot),
		NODE_TEST(a_link_keeps_the_cause_that_it_went_down_with),
		NODE_TEST(a_card_that_is_gone_has_its_cause_too),
		NODE_TEST(a_card_that_was_never_in_use_is_left_alone),
		NODE_TEST(forgetting_ends_the_warning),
		NODE_TEST(only_a_rise_in_pcie_errors_counts_and_only_uncorrected_ones_can_fail),
		NODE_TEST(corrected_pcie_errors_warn_only_at_a_thousand_an_hour),
		NODE_TEST(a_rise_in_pcie_errors_that_may_be_old_is_no_finding),
		NODE_TEST(an_old_record_stays_old_when_the_first_read_was_cut_short),
		NODE_TEST(the_members_of_a_bond_share_its_address),
		NODE_TEST(a_bond_with_an_unreadable_member_is_unknown),
		NODE_TEST(crc_errors_warn_past_the_bit_error_rate_and_a_job_start_agrees),
		NODE_TEST(crc_errors_around_a_loss_do_not_count),
		NODE_TEST(timeouts_and_retransmits_are_events_and_no_finding),
		NODE_TEST(a_fall_in_rate_is_an_event_and_a_rise_is_none),
		NODE_TEST(a_lost_address_is_one_event_and_can_be_accepted),
		NODE_TEST(the_config_sets_the_limits_of_flap_and_errors),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
