/* Files in ibnetdiscover's format, and how two of them differ. */
#include <stdlib.h>
#include <string.h>

#include "cli/fabric/sweep_rules.h"
#include "fixture.h"
#include "util/array.h"

#define TEXT_SIZE 4096

static const char sample[] = "#\n# Topology file\n\nvendid=0x2c9\nswitchguid=0xa(a)\n"
			     "Switch\t36 \"S-000000000000000a\"\t\t# \"MF0;leaf:X/U1\" base port 0 lid 1 lmc 0\n"
			     "[1]\t\"H-0000000000000001\"[2](3) \t\t# \"n1 mlx4_0\" lid 2 4xQDR\n"
			     "[12]\t\"H-0000000000000004\"[1](5) \t\t# \"n2 mlx4_0\" lid 3 4xQDR\n\n"
			     "caguid=0x1\nCa\t2 \"H-0000000000000001\"\t\t# \"n1 mlx4_0\"\n"
			     "[2](3) \t\"S-000000000000000a\"[1]\t\t# lid 2 lmc 0 \"leaf\" lid 1 4xQDR\n\n"
			     "caguid=0x4\nCa\t2 \"H-0000000000000004\"\t\t# \"n2 mlx4_0\"\n"
			     "[1](5) \t\"S-000000000000000a\"[12]";

/* Returns the error, or else the links. */
static const char *parse(const char *text, size_t length)
{
	static struct error result;
	struct subnet *subnet = subnet_new();
	char *copy = strndup(text, length);

	if (topology_parse(subnet, "net", copy, length, &result) == 0) {
		result.text[0] = '\0';
		for (const struct subnet_port *port = subnet->ports; port < subnet->ports + subnet->port_count;
		     port++)
			if (subnet_stands_for_link(port))
				text_append(result.text, sizeof(result.text), "%s = %s; ",
					    subnet_name_end(port).text, subnet_name_end(port->peer).text);
	}
	free(copy);
	subnet_free(subnet);
	return result.text;
}

static void every_way_of_writing_a_subnet_means_the_same(void **state)
{
	static const char *const spellings[] = {
		sample,
		"\xef\xbb\xbf"
		"ca 2 \"h-1\" # \"n1 mlx4_0\"\r\n  [2] \"s-A\" [1]  \r\n\r\nCA 2 \"H-4\"#\"n2 mlx4_0\"\r"
		"[1]\xc2\xa0\"S-a\"[12]\r\nSWITCH 36 \"S-a\" # \"leaf:X/U1\"\r\n[12] \"H-4\"[1]\r\n[ 1 ] "
		"\"H-1\"[2]\r\n",
		"ibwarn: [7] a warning\nChassis 1 (guid 0xa)\nHostname: x\nSwitch 36 \"S-a\" # \"leaf:X/U1\"\n"
		"[1][ext 7] \"H-1\"[2](3) # \"x\" lid 2 4xQDR s=4 w=2 v=4\n[12][ext 8] \"H-4\"[1]\nNon-Chassis "
		"Nodes\n"
		"Ca 2 \"H-1\" # \"n1 mlx4_0\" (scp)\n[2](3) \"S-a\"[1][ext 7]\nCa 2 \"H-4\" # \"n2 mlx4_0\"\n[1] "
		"\"S-a\"[12]\n",
	};

	for (size_t i = 0; i < ARRAY_SIZE(spellings); i++)
		assert_string_equal(parse(spellings[i], strlen(spellings[i])),
				    "leaf:X/U1 port 1 = n1 mlx4_0:2; leaf:X/U1 port 12 = n2 mlx4_0:1; ");
}

static void a_file_is_known_to_be_cut_short_wherever_it_is_cut(void **state)
{
	for (size_t length = 0; length < strlen(sample); length++)
		assert_has(parse(sample, length), "is the file cut short?");
}

static void a_mistake_is_named_with_its_line(void **state)
{
	static const char *const mistakes[][2] = {
		{ "\nCA: n1 \033[2J\n", "net:2: expected a line of ibnetdiscover's, found \"CA: n1 \\x1b[2J\"" },
		{ "Switch 256 \"S-a\"\n", "net:1: expected a node such as" },
		{ "Switch 2 \"S-10000000000000000\"\n", "net:1: expected a node such as" },
		{ "[1] \"S-a\"[1]\n", "net:1: expected a Switch or Ca line before" },
		{ "Switch 2 \"S-a\"\n[0] \"S-a\"[1]\n", "net:2: expected a link such as" },
		{ "Switch 2 \"S-a\" # \"x\"\nSwitch 2 \"S-a\"\n", "net:2: x stands twice" },
		{ "Switch 2 \"S-a\" # \"x\"\n[3] \"S-a\"[1]\n", "net:2: x has no port 3" },
		{ "Switch 2 \"S-a\" # \"x\"\n[1] \"S-a\"[3]\n", "net:2: x has no port 3" },
		{ "Switch 2 \"S-a\" # \"x\"\n[1] \"S-a\"[1]\n", "net:2: x port 1 leads to itself" },
		{ "Switch 2 \"S-a\"\n[1] \"S-a\"[2]\n[1] \"S-a\"[2]\n", "has a link on line 2 already" },
		{ "Switch 3 \"S-a\"\n[1] \"S-a\"[2]\n[2] \"S-a\"[3]\n[3] \"S-a\"[2]\n",
		  "leads elsewhere on line 3" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(mistakes); i++)
		assert_has(parse(mistakes[i][0], strlen(mistakes[i][0])), mistakes[i][1]);
}

/* An end is a GUID, a description and a port, as "a:leaf:7". GUIDs from a to f are switches, and 9 is a router. */
static struct subnet_port *find_end(struct subnet *subnet, const char *text)
{
	uint64_t guid = strtoull(text, NULL, 16);
	struct subnet_node *node = subnet_find(subnet, guid);
	const char *name = strchr(text, ':') + 1, *number = strchr(name, ':') + 1;
	uint8_t description[DESCRIPTION_SIZE] = { 0 };

	if (!node) {
		enum node_kind kind = guid >= 0xa ? NODE_SWITCH : guid == 9 ? NODE_ROUTER : NODE_ADAPTER;

		node = subnet_add(subnet, (struct node_info){ .guid = guid, .kind = kind, .port_count = 8 }, NULL);
		memcpy(description, name, (size_t)(number - 1 - name));
		subnet_describe(node, description);
		for (unsigned i = 1; kind == NODE_SWITCH && i <= 8; i++)
			node->ports[i].info.state = STATE_DOWN;
	}
	return &node->ports[strtoul(number, NULL, 10)];
}

/* The links are "END=END,END=END". A node needs its description only once. */
static struct subnet *build(const char *links)
{
	struct subnet *subnet = subnet_new();

	for (const char *link = links; link; link = strchr(link, ',') ? strchr(link, ',') + 1 : NULL) {
		struct subnet_port *one = find_end(subnet, link), *other = find_end(subnet, strchr(link, '=') + 1);

		one->peer = other;
		other->peer = one;
		one->info.state = other->info.state = STATE_ACTIVE;
	}
	subnet_group_hosts(subnet);
	return subnet;
}

static void append_fault(char text[TEXT_SIZE], const struct fault *fault)
{
	text_append(text, TEXT_SIZE, "%s %s = %s: %s\n", code_severity_names[fault->severity],
		    subnet_name_end(fault->port).text, subnet_name_end(fault->peer).text, fault->message);
}

static const char *compare(const char *before, const char *after)
{
	static char text[TEXT_SIZE];
	struct subnet *expected = build(before), *present = build(after);
	struct sweep_verdict verdict = { .faults = calloc(expected->port_count + present->port_count,
							  sizeof(struct fault)) };
	struct error error;

	text[0] = '\0';
	assert_int_equal(cabling_compare(expected, present, &verdict, &error), 0);
	for (size_t i = 0; i < verdict.fault_count; i++)
		append_fault(text, &verdict.faults[i]);
	for (size_t i = 0; i < verdict.cabling.off_host_count; i++)
		text_append(text, TEXT_SIZE, "off %s\n", verdict.cabling.off_hosts[i]);
	free(verdict.cabling.off_hosts);
	free(verdict.faults);
	subnet_free(expected);
	subnet_free(present);
	return text;
}

#define UPLINK "a:leaf:8=b:spine:1"
#define TWO_HOSTS UPLINK ",a::1=1:n1 ib0:1,a::2=2:n2 ib0:1"

static void cards_may_be_replaced_renamed_and_traded_and_hosts_added(void **state)
{
	static const char *const harmless[] = {
		UPLINK ",a::1=1:n1 ib0:1,a::2=3:n2 ib0:1",
		UPLINK ",a::1=1:n1 ib0:1,a::2=3:n2 other:2",
		UPLINK ",a::1=4:MT4129 Mellanox Technologies:1,a::2=3:localhost ib0:1",
		UPLINK ",a::1=1:n2 ib0:1,a::2=2:n1 ib0:1",
		UPLINK ",a::1=2:n1 ib0:1,a::2=1:n2 ib0:1",
		"a:spine:8=b:leaf:1,a::1=1:n1 ib0:1,a::2=2:n2 ib0:1",
		TWO_HOSTS ",a::3=3:n3 ib0:1,a::4=1::2",
	};

	for (size_t i = 0; i < ARRAY_SIZE(harmless); i++)
		assert_string_equal(compare(TWO_HOSTS, harmless[i]), "");
}

static void a_cable_in_the_wrong_place_is_named_even_with_a_new_card(void **state)
{
	assert_string_equal(compare(TWO_HOSTS, UPLINK ",a::1=3:n2 other:1"),
			    "warn leaf port 1 = n2 other:1: was moved here, expected on leaf port 2; "
			    "this port is for n1 ib0:1\n");
	assert_string_equal(compare(TWO_HOSTS, UPLINK ",a::1=1:n1 ib0:2,a::2=3:n3 ib0:1"),
			    "warn leaf port 1 = n1 ib0:2: has no link in the file, expected n1 ib0:1 here\n"
			    "warn leaf port 2 = n3 ib0:1: has no link in the file, expected n2 ib0:1 here\n");
	assert_string_equal(compare(UPLINK, "a:leaf:7=b:spine:1"),
			    "warn leaf port 7 = spine port 1: was moved here, expected on leaf port 8\n");
	assert_string_equal(compare(UPLINK, "a:leaf:8=b:spine:2"),
			    "warn spine port 2 = leaf port 8: was moved here, expected on spine port 1\n");
}

static void a_host_is_off_unless_another_of_its_links_is_up(void **state)
{
	assert_string_equal(compare(UPLINK ",a::1=1:n1 ib0:1,a::2=2:n1 ib1:1", UPLINK), "off n1\n");
	assert_has(compare(UPLINK ",a::1=1:n1 ib0:1,a::2=2:n1 ib1:1", UPLINK ",a::1=1:n1 ib0:1"),
		   "warn leaf port 2 = n1 ib1:1: is missing");
	assert_has(compare(UPLINK ",a::1=1::1,a::2=1::2", UPLINK ",a::1=1::1"), "port 2: is missing");
	assert_has(compare(UPLINK ",a::1=9:router:1", UPLINK), "warn leaf port 1 = router port 1: is missing");
}

static void hosts_that_share_a_description_are_not_taken_for_one(void **state)
{
	const char *before = UPLINK ",a::1=1:node HCA-1:1,a::2=2:node HCA-1:1";

	assert_string_equal(compare(before, UPLINK ",a::1=1:node HCA-1:1"), "off node HCA-1\n");
	assert_has(compare(before, UPLINK ",a::2=1:node HCA-1:1,a::1=2:node HCA-1:1"), "is swapped with");
}

static void a_new_switch_is_held_to_the_cabling_of_the_one_that_it_replaces(void **state)
{
	assert_string_equal(compare(TWO_HOSTS, "c:new:8=d:top:1,c::2=1:n1 ib0:1,c::1=2:n2 ib0:1"),
			    "note new port 0 = ?: the switch has replaced the file's 0x000000000000000a\n"
			    "warn new port 1 = n2 ib0:1: is swapped with n1 ib0:1, expected on new port 2\n"
			    "warn new port 2 = n1 ib0:1: is swapped with n2 ib0:1, expected on new port 1\n"
			    "note top port 0 = ?: the switch has replaced the file's 0x000000000000000b\n");
}

static void a_missing_switch_is_one_finding_and_a_cable_moved_at_both_ends_two(void **state)
{
	assert_string_equal(compare(TWO_HOSTS ",b::2=3:n3 ib0:1", "b:spine:2=3:n3 ib0:1"),
			    "warn leaf port 0 = ?: the switch is missing, with 2 links to hosts and 1 to switches, "
			    "expected on spine port 1\n");
	assert_string_equal(compare(UPLINK, "a:leaf:7=b:spine:2"),
			    "note leaf port 7 = spine port 2: is a link between switches that is not in the file\n"
			    "warn leaf port 8 = spine port 1: is missing, expected a link between these ports\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_way_of_writing_a_subnet_means_the_same),
		cmocka_unit_test(a_file_is_known_to_be_cut_short_wherever_it_is_cut),
		cmocka_unit_test(a_mistake_is_named_with_its_line),
		cmocka_unit_test(cards_may_be_replaced_renamed_and_traded_and_hosts_added),
		cmocka_unit_test(a_cable_in_the_wrong_place_is_named_even_with_a_new_card),
		cmocka_unit_test(a_host_is_off_unless_another_of_its_links_is_up),
		cmocka_unit_test(hosts_that_share_a_description_are_not_taken_for_one),
		cmocka_unit_test(a_new_switch_is_held_to_the_cabling_of_the_one_that_it_replaces),
		cmocka_unit_test(a_missing_switch_is_one_finding_and_a_cable_moved_at_both_ends_two),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
