/* The rules that need no history. The layouts of whole nodes are in tests/lab/cases.toml. */
#include "fixture.h"

static void one_lane_only_warns_where_it_can_be_meant(void **state)
{
	struct node *node = *state;
	struct port *port = node_add(node);

	port->rate = rate_of(1, SPEED_XDR);
	assert_string_equal(node_check(node, 0), "warn narrow mlx5_0:1");
	port->rate = rate_of(1, SPEED_EDR);
	assert_string_equal(node_check(node, 0), "fail narrow mlx5_0:1");
	node_adapter(node, port)->family = FAMILY_OMNI_PATH;
	assert_string_equal(node_check(node, 0), "warn narrow mlx5_0:1");
}

static void ethernet_has_no_width_lid_or_subnet_manager(void **state)
{
	struct node *node = *state;
	struct port *soft = node_add(node), *iwarp = node_add(node);

	soft->layer = iwarp->layer = LAYER_ETHERNET;
	soft->rate = rate_of(1, SPEED_SDR);
	iwarp->state = STATE_INIT;
	assert_string_equal(node_check(node, 0), "ok");
	assert_int_equal(node->verdict.finding_count, 0);
}

static void a_node_with_no_link_and_no_past_only_warns(void **state)
{
	struct node *node = *state;
	struct port *port = node_add(node);

	port->state = STATE_DOWN;
	assert_string_equal(node_check(node, 0), "warn down mlx5_0:1");
	port->lid = 7;
	assert_string_equal(node_check(node, 0), "fail down mlx5_0:1");
}

static void sdr_is_slow_only_on_a_card_known_to_be_faster(void **state)
{
	struct node *node = *state;
	struct port *port = node_add(node);

	port->rate = rate_of(4, SPEED_SDR);
	assert_string_equal(node_check(node, 0), "warn slow mlx5_0:1");
	node_adapter(node, port)->model = 0x15b36340;
	assert_string_equal(node_check(node, 0), "ok");
	node_adapter(node, port)->model = 0x12345678;
	assert_string_equal(node_check(node, 0), "ok");
}

static void siblings_are_cards_with_the_same_board_id(void **state)
{
	struct node *node = *state;
	struct port *fast = node_add(node), *slow = node_add(node);

	slow->rate = rate_of(4, SPEED_HDR);
	assert_string_equal(node_check(node, 0), "ok");
	text_copy(node_adapter(node, fast)->board, LABEL_SIZE, "MT_1");
	text_copy(node_adapter(node, slow)->board, LABEL_SIZE, "MT_1");
	assert_string_equal(node_check(node, 0), "warn slow mlx5_1:1");
}

static void a_phantom_can_be_another_function_of_the_card(void **state)
{
	struct node *node = *state;

	node_add(node);
	struct port *ethernet = node_add(node);
	ethernet->layer = LAYER_ETHERNET;
	ethernet->lacks_ip = true;
	node_check(node, 0);
	assert_false(node->steering.avoid[1]);
	text_copy(node_adapter(node, ethernet)->pci, PCI_SIZE, "0000:01:00.1");
	assert_string_equal(node_check(node, 0), "ok");
	assert_true(node->steering.avoid[1]);
	node_configure(node, "Warn=phantom");
	assert_string_equal(node_check(node, 0), "warn phantom mlx5_1:1");
	node_configure(node, "Off=phantom");
	node_check(node, 0);
	assert_false(node->steering.avoid[1]);
}

static void the_reason_names_the_first_code_and_then_the_first_port(void **state)
{
	struct node *node = *state;

	for (int i = 0; i < 11; i++)
		node_add(node);
	node->snapshot.ports[1].state = STATE_DOWN;
	node->snapshot.ports[1].lid = 5;
	node->snapshot.ports[10].rate = node->snapshot.ports[2].rate = rate_of(1, SPEED_NDR);
	assert_string_equal(node_check(node, 0), "fail narrow mlx5_2:1");
}

static void only_infiniband_fails_unless_a_line_expects_the_port(void **state)
{
	struct node *node = *state;
	struct port *ethernet = node_add(node);

	ethernet->layer = LAYER_ETHERNET;
	node_adapter(node, ethernet)->verbs = VERBS_NO_DEVICE;
	node_configure(node, "Fail=verbs");
	assert_string_equal(node_check(node, 0), "warn verbs mlx5_0");
	node_add(node);
	assert_string_equal(node_check(node, 0), "ok");
	node_configure(node, "Fail=verbs Ports=2");
	assert_string_equal(node_check(node, 0), "fail verbs mlx5_0");
}

static void an_unbound_function_is_absent_unless_a_guest_has_it(void **state)
{
	struct node *node = *state;
	struct bare_function *bare = &node->snapshot.bare[node->snapshot.bare_count++];

	*bare = (struct bare_function){ .pci = "0000:44:00.0", .model = CONNECTX_7, .infiniband = true };
	assert_string_equal(node_check(node, 0), "warn absent 0000:44:00.0");
	assert_has(node->verdict.findings[0].message, "load mlx5_ib");
	node_add(node);
	assert_string_equal(node_check(node, 0), "fail absent 0000:44:00.0");
	bare->passed_through = true;
	assert_string_equal(node_check(node, 0), "ok");
}

static void lines_share_out_the_ports_so_that_all_are_met(void **state)
{
	struct node *node = *state;

	node_add(node);
	struct port *storage = node_add(node);
	storage->layer = LAYER_ETHERNET;
	storage->rate = rate_of(4, SPEED_HDR);
	node_configure(node, "Ports=1 Rate=200\nPorts=1 Rate=100 LinkLayer=InfiniBand");
	assert_string_equal(node_check(node, 0), "ok");
	node_configure(node, "Ports=mlx5_0:1\nPorts=1 Rate=400");
	assert_string_equal(node_check(node, 0), "fail slow mlx5_1:1");
}

static void a_name_that_is_repeated_or_not_judged_is_no_shortfall(void **state)
{
	struct node *node = *state;

	node_add(node);
	node_add(node)->role = ROLE_EXCLUDED;
	node_configure(node, "Ports=mlx5_0:1\nPorts=MLX5_0 Rate=400\nPorts=mlx5_1:1,mlx5_9 Ignore=mlx5_9");
	assert_string_equal(node_check(node, 0), "ok");
	node_configure(node, "Ports=mlx5_9:1");
	assert_string_equal(node_check(node, 0), "fail absent mlx5_9:1");
}

static void a_lost_rail_is_not_blamed_on_the_storage_port(void **state)
{
	struct node *node = *state;

	node_add(node);
	struct port *storage = node_add(node);
	storage->layer = LAYER_ETHERNET;
	storage->rate = rate_of(4, SPEED_EDR);
	node_configure(node, "Ports=2 Rate=400");
	assert_string_equal(node_check(node, 0), "fail absent node");
}

static void a_doubt_stands_only_where_the_lines_need_the_port(void **state)
{
	struct node *node = *state;

	node_add(node)->rate = (struct rate){ 0 };
	node_add(node);
	assert_string_equal(node_check(node, 0), "unknown unreadable mlx5_0:1");
	node_configure(node, "Ports=2 Rate=400");
	assert_string_equal(node_check(node, 0), "unknown unreadable mlx5_0:1");
	node_configure(node, "Ports=1 Rate=400");
	assert_string_equal(node_check(node, 0), "ok");
	node_configure(node, "Ports=3");
	assert_string_equal(node_check(node, 0), "fail absent node");
}

static void a_probe_that_failed_fails_no_node(void **state)
{
	struct node *node = *state;

	node_add(node);
	node_configure(node, "Ports=1");
	node_check(node, 0);
	node_remove_last(node);
	node->snapshot.listed = false;
	text_copy(node->snapshot.trouble, sizeof(node->snapshot.trouble), "the probe crashed");
	assert_string_equal(node_check(node, MINUTE), "unknown unreadable node");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		NODE_TEST(one_lane_only_warns_where_it_can_be_meant),
		NODE_TEST(ethernet_has_no_width_lid_or_subnet_manager),
		NODE_TEST(a_node_with_no_link_and_no_past_only_warns),
		NODE_TEST(sdr_is_slow_only_on_a_card_known_to_be_faster),
		NODE_TEST(siblings_are_cards_with_the_same_board_id),
		NODE_TEST(a_phantom_can_be_another_function_of_the_card),
		NODE_TEST(the_reason_names_the_first_code_and_then_the_first_port),
		NODE_TEST(only_infiniband_fails_unless_a_line_expects_the_port),
		NODE_TEST(an_unbound_function_is_absent_unless_a_guest_has_it),
		NODE_TEST(lines_share_out_the_ports_so_that_all_are_met),
		NODE_TEST(a_name_that_is_repeated_or_not_judged_is_no_shortfall),
		NODE_TEST(a_lost_rail_is_not_blamed_on_the_storage_port),
		NODE_TEST(a_doubt_stands_only_where_the_lines_need_the_port),
		NODE_TEST(a_probe_that_failed_fails_no_node),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
