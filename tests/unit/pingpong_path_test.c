/* How a port is addressed, what a job's settings change, and what the command makes of a task's lines. */
#include <arpa/inet.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/pingpong/task.h"
#include "pingpong_fixture.h"
#include "util/array.h"
#include "util/file.h"
#include "util/paths.h"

#define ENVIRONMENT(...) ((char *const[]){ __VA_ARGS__, NULL })

static union ibv_gid gid_of(const char *text)
{
	union ibv_gid gid;

	assert_int_equal(inet_pton(AF_INET6, text, gid.raw), 1);
	return gid;
}

static unsigned rank_of(const char *text, bool roce_v2)
{
	union ibv_gid gid = gid_of(text);

	return rc_rank_gid(&gid, roce_v2);
}

static void gids_are_chosen_in_the_order_of_ucx(void **state)
{
	const char *const addresses[] = { "fe80::1", "2001:db8::1", "::ffff:192.0.2.1" };
	unsigned last = rank_of("::", true);

	assert_int_equal(last, 0);
	for (unsigned i = 0; i < 2 * ARRAY_SIZE(addresses); i++) {
		unsigned rank = rank_of(addresses[i % 3], i / 3);

		assert_true(rank > last);
		last = rank;
	}
}

static void full_membership_goes_first_among_the_keys_that_the_job_allows(void **state)
{
	assert_true(rc_rank_pkey(0x8003, RC_AUTO) > rc_rank_pkey(0x7fff, RC_AUTO));
	assert_true(rc_rank_pkey(0x7fff, RC_AUTO) > 0);
	assert_int_equal(rc_rank_pkey(0x8000, RC_AUTO), 0);
	assert_int_equal(rc_rank_pkey(0xffff, 3), 0);
	assert_true(rc_rank_pkey(0x8003, 3) > rc_rank_pkey(0x0003, 3));
	assert_true(rc_rank_pkey(0x0003, 0x8003) > 0);
}

/* As rdma-core has it, in examples/rc_pingpong.c and ibv_modify_qp(3). */
static void infiniband_goes_by_lid_unless_it_needs_a_global_route(void **state)
{
	struct rc_port port = {
		.number = 2,
		.attributes.link_layer = IBV_LINK_LAYER_INFINIBAND,
		.address.gid = gid_of("fe80::1"),
		.settings = RC_DEFAULTS,
	};
	struct rc_address peer = { .gid = gid_of("fe80::2"), .lid = 0x1234 };
	struct ibv_ah_attr route = rc_route(&port, &peer);

	assert_true(!route.is_global && route.dlid == 0x1234 && route.port_num == 2 && route.sl == 0);
	port.attributes.flags = IBV_QPF_GRH_REQUIRED;
	route = rc_route(&port, &peer);
	assert_true(route.is_global && route.dlid == 0x1234);
	assert_memory_equal(&route.grh.dgid, &peer.gid, sizeof(peer.gid));

	port.attributes.flags = 0;
	peer.gid = gid_of("fec0:0:0:1::2");
	assert_true(rc_route(&port, &peer).is_global);
}

static void roce_can_be_routed_and_takes_the_class_of_the_job(void **state)
{
	struct rc_port port = { .attributes.link_layer = IBV_LINK_LAYER_ETHERNET, .gid_index = 3 };
	struct rc_address peer = { .gid = gid_of("::ffff:192.0.2.1") };
	struct error error;

	assert_int_equal(job_settings_read(ENVIRONMENT("NCCL_IB_TC=106", "NCCL_IB_SL=3"), &port.settings, &error),
			 0);
	struct ibv_ah_attr route = rc_route(&port, &peer);

	assert_true(route.is_global && route.grh.sgid_index == 3 && route.grh.hop_limit > 1);
	assert_true(route.grh.traffic_class == 106 && route.sl == 3);
}

static void settings_are_read_as_people_type_them(void **state)
{
	struct rc_settings settings;
	struct error error;

	assert_int_equal(
		job_settings_read(ENVIRONMENT("UCX_IB_GID_INDEX= 3\r", "NCCL_IB_GID_INDEX=5", "UCX_IB_PKEY=0x3",
					      "UCX_IB_SL=Auto", "NCCL_IB_TC=-1", "UCX_IB_PATH_MTU=1024"),
				  &settings, &error),
		0);
	assert_true(settings.gid_index == 3 && settings.pkey == 3 && settings.mtu == 1024);
	assert_true(settings.service_level == RC_AUTO && settings.traffic_class == RC_AUTO);

	char *const bad[] = { "UCX_IB_SL=16", "UCX_IB_SL=1 2", "UCX_IB_PKEY=ff", "UCX_IB_PATH_MTU=1500" };

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		assert_int_equal(job_settings_read(ENVIRONMENT(bad[i]), &settings, &error), -1);
		assert_memory_equal(error.text, bad[i], strcspn(bad[i], "="));
	}
}

/* A letter for each of mlx5_0:1, mlx5_1:1, mlx5_1:2 and mlx5_10:1. */
static void assert_choice(char *const environment[], const char *expected)
{
	const char *const ports[] = { "mlx5_0:1", "mlx5_1:1", "mlx5_1:2", "mlx5_10:1" };
	bool wanted[] = { true, true, true, true };
	char got[ARRAY_SIZE(ports) + 1] = "";

	job_settings_choose(environment, ports, wanted, ARRAY_SIZE(ports));
	for (size_t i = 0; i < ARRAY_SIZE(ports); i++)
		got[i] = wanted[i] ? 'y' : '-';
	assert_string_equal(got, expected);
}

static void the_lists_of_a_job_choose_its_ports(void **state)
{
	assert_choice(ENVIRONMENT("UCX_NET_DEVICES=all"), "yyyy");
	assert_choice(ENVIRONMENT("UCX_NET_DEVICES=mlx5_1:2, mlx5_0:1"), "y-y-");
	assert_choice(ENVIRONMENT("UCX_NET_DEVICES=eth0"), "yyyy");
	assert_choice(ENVIRONMENT("NCCL_IB_HCA=mlx5_1"), "-yyy");
	assert_choice(ENVIRONMENT("NCCL_IB_HCA==mlx5_1"), "-yy-");
	assert_choice(ENVIRONMENT("NCCL_IB_HCA=^=mlx5_1:1"), "y-yy");
	assert_choice(ENVIRONMENT("NCCL_IB_HCA==mlx5_1:2:0:1,mlx5_0::1"), "y-y-");
	assert_choice(ENVIRONMENT("OMPI_MCA_btl_openib_if_exclude=mlx5_0"), "-yyy");
	assert_choice(ENVIRONMENT("UCX_NET_DEVICES=mlx5_0:1", "NCCL_IB_HCA=mlx5_10"), "y--y");
}

static void give_link(const char *top, const char *function, const char *speed)
{
	struct path folder = file_path(top, function);
	struct error error;

	assert_int_equal(
		file_update(file_path(folder.text, "max_link_speed").text, speed, strlen(speed), false, &error), 0);
	assert_int_equal(file_update(file_path(folder.text, "max_link_width").text, "16", 2, false, &error), 0);
}

/* Of a card for 32 GT/s at that place in the tree. */
static struct bus bus_at(const char *top, const char *function)
{
	give_link(top, function, "32.0 GT/s PCIe");
	unlink(file_path(top, "device").text);
	assert_int_equal(symlink(function, file_path(top, "device").text), 0);
	return bus_read(top);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
	return remove(path);
}

static void adapters_below_one_root_port_share_a_bus(void **state)
{
	char top[] = "/tmp/ib-check-bus.XXXXXX";

	assert_non_null(mkdtemp(top));
	assert_int_equal(bus_read(top).id, 0);
	give_link(top, "pci0000:00/0000:00:01.1", "16.0 GT/s PCIe");
	struct bus first = bus_at(top, "pci0000:00/0000:00:01.1/0000:01:00.0/0000:02:00.0/0000:03:00.0");
	struct bus apart = bus_at(top, "pci0000:00/0000:00:01.2/0000:05:00.0");

	assert_int_equal(bus_at(top, "pci0000:00/0000:00:01.1/0000:01:00.0/0000:02:01.0/0000:04:00.0").id,
			 first.id);
	assert_int_not_equal(apart.id, first.id);
	assert_true(first.mbps == 256000 && apart.mbps == 512000);

	/* As in a virtual machine. */
	assert_int_equal(bus_at(top, "pci0000:00/0000:00:08.0").id, bus_at(top, "pci0000:00/0000:00:08.1").id);
	assert_int_not_equal(bus_at(top, "pci0000:00/0000:00:08.0").id, bus_at(top, "pci0000:00/0000:00:09.0").id);
	assert_int_equal(nftw(top, remove_entry, 8, FTW_DEPTH | FTW_PHYS), 0);
}

static struct job_node *take(struct world *world, const char *text)
{
	char line[LINE_SIZE];

	text_copy(line, sizeof(line), text);
	return protocol_take_line(&world->testbed, 0, line);
}

static void lines_that_are_not_ours_or_make_no_sense_change_nothing(void **state)
{
	struct world *world = *state;
	const char *const lines[] = {
		"",
		"a task prolog says done",
		LINE_MARK,
		LINE_MARK " n9 - done",
		LINE_MARK " n1 1 trouble hung 4 1 there is no such port",
		LINE_MARK " n1 0 rate 5",
		LINE_MARK " n1 0 result 0 0",
		LINE_MARK " n1 - hello " IB_CHECK_VERSION " ",
	};

	world_build(world, 2, 1);
	for (size_t i = 0; i < ARRAY_SIZE(lines); i++)
		assert_null(take(world, lines[i]));
	assert_ptr_equal(take(world, LINE_MARK " n2 - done"), &world->testbed.nodes[1]);
	world_run(world);
	assert_int_equal(world->findings.count, 0);
}

static void another_release_is_named_and_a_task_s_text_stays_text(void **state)
{
	struct world *world = *state;

	world_build(world, 4, 1);
	take(world, LINE_MARK " n1 - hello 0.0.1 leaf");
	take(world, LINE_MARK " n2 0 trouble verbs 4 1 \033[2J%n");
	world_run(world);
	assert_string_equal(world_text(world),
			    "n2 mlx5_0:1 fail verbs: \\x1b[2J%n\n"
			    "n1 - unknown unreadable: has ib-check 0.0.1, expected " IB_CHECK_VERSION "\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		WORLD_TEST(gids_are_chosen_in_the_order_of_ucx),
		WORLD_TEST(full_membership_goes_first_among_the_keys_that_the_job_allows),
		WORLD_TEST(infiniband_goes_by_lid_unless_it_needs_a_global_route),
		WORLD_TEST(roce_can_be_routed_and_takes_the_class_of_the_job),
		WORLD_TEST(settings_are_read_as_people_type_them),
		WORLD_TEST(the_lists_of_a_job_choose_its_ports),
		WORLD_TEST(adapters_below_one_root_port_share_a_bus),
		WORLD_TEST(lines_that_are_not_ours_or_make_no_sense_change_nothing),
		WORLD_TEST(another_release_is_named_and_a_task_s_text_stays_text),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
