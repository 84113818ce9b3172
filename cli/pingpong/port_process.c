#include "cli/pingpong/task.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <ifaddrs.h>
#include <inttypes.h>
#include <linux/mempolicy.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "cli/pingpong/traffic.h"
#include "probe/values.h"
#include "util/file.h"

#define MAX_NUMA_NODES 1024
#define NO_SIDE (-1)

struct server {
	struct traffic traffic;
	int side; /* which of the pair sends first; NO_SIDE without a peer */
	int64_t wave;
	struct trouble trouble;
	char answer[LINE_SIZE];
};

static int64_t most_mbps(const char *function)
{
	char speed[32], width[32];

	file_read_value(AT_FDCWD, file_path(function, "max_link_speed").text, speed, sizeof(speed));
	file_read_value(AT_FDCWD, file_path(function, "max_link_width").text, width, sizeof(width));
	struct pcie_link link = values_pcie_link(speed, width);

	return (int64_t)link.mts * link.lanes;
}

/*
 * Whatever is below one root port shares its link. A virtual machine may show no port, and there a card's
 * functions differ only in their last digit.
 */
struct bus bus_read(const char *device_folder)
{
	struct bus bus = { 0 };
	struct path path;

	if (!realpath(file_path(device_folder, "device").text, path.text))
		return bus;
	for (char *slash; (slash = strrchr(path.text, '/')); *slash = '\0') {
		if (!values_is_pci_address(slash + 1))
			continue;
		int64_t mbps = most_mbps(path.text);
		bool is_adapter = bus.id == 0;

		if (mbps && (!bus.mbps || mbps < bus.mbps))
			bus.mbps = mbps;
		bus.id = text_hash(HASH_START, slash, strlen(slash) - is_adapter);
	}
	return bus;
}

/* Only preferred, since the job's cgroup may keep it off that node. */
static void *map_near_adapter(const char *device_folder, size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	unsigned long nodes[MAX_NUMA_NODES / LONG_BIT] = { 0 };
	char text[16];

	if (memory == MAP_FAILED)
		return NULL;
	file_read_value(AT_FDCWD, file_path(device_folder, "device/numa_node").text, text, sizeof(text));
	int64_t node = text_number(text, 10);

	if (node >= 0 && node < MAX_NUMA_NODES) {
		nodes[node / LONG_BIT] = 1UL << node % LONG_BIT;
		syscall(SYS_mbind, memory, size, MPOL_PREFERRED, nodes, MAX_NUMA_NODES + 1, 0);
	}
	return memory;
}

/* Points at the bytes of an IP address, and returns their number; 0 for another family. */
static size_t address_bytes(const struct sockaddr *address, const uint8_t **bytes)
{
	if (address && address->sa_family == AF_INET) {
		*bytes = (const uint8_t *)&((const struct sockaddr_in *)address)->sin_addr;
		return sizeof(struct in_addr);
	}
	if (address && address->sa_family == AF_INET6) {
		*bytes = (const uint8_t *)&((const struct sockaddr_in6 *)address)->sin6_addr;
		return sizeof(struct in6_addr);
	}
	return 0;
}

static void name_subnet(char subnet[SUBNET_SIZE], const uint8_t *address, const uint8_t *mask, size_t size)
{
	uint8_t masked[sizeof(struct in6_addr)];
	int bits = 0;

	for (size_t i = 0; i < size; i++) {
		masked[i] = address[i] & mask[i];
		bits += __builtin_popcount(mask[i]);
	}
	inet_ntop(size == sizeof(masked) ? AF_INET6 : AF_INET, masked, subnet, SUBNET_SIZE);
	text_append(subnet, SUBNET_SIZE, "/%d", bits);
}

/* A RoCE GID is an IP address, or ends in one. */
static void find_subnet(const struct rc_port *port, char subnet[SUBNET_SIZE])
{
	static const union ibv_gid prefix = { .global.subnet_prefix = UINT64_MAX };
	const uint8_t *gid = port->address.gid.raw, *address, *mask;
	struct ifaddrs *all;

	if (port->attributes.link_layer == IBV_LINK_LAYER_INFINIBAND) {
		name_subnet(subnet, gid, prefix.raw, sizeof(prefix));
		return;
	}
	if (getifaddrs(&all) < 0)
		return;
	for (const struct ifaddrs *each = all; each; each = each->ifa_next) {
		size_t size = address_bytes(each->ifa_addr, &address);

		if (size && memcmp(gid + sizeof(prefix) - size, address, size) == 0 &&
		    address_bytes(each->ifa_netmask, &mask) == size)
			name_subnet(subnet, address, mask, size);
	}
	freeifaddrs(all);
}

#define UNSUPPORTED "was not tested, as it has no connected queue pairs (EFA), or only through rdma_cm (iWARP)"

/* A refusal may come of the job's limits or settings, so it proves nothing against the node. */
#define refuse(server, ...)                                                                                        \
	testbed_set_trouble(&(server)->trouble, CODE_VERBS, SEVERITY_UNKNOWN, false, __VA_ARGS__)

static void refuse_for_memory(struct server *server)
{
	struct rlimit limit;

	if ((errno == ENOMEM || errno == EPERM) && getrlimit(RLIMIT_MEMLOCK, &limit) == 0 &&
	    limit.rlim_cur < 2 * TRAFFIC_MEMORY)
		refuse(server, "may lock only %ju KiB of memory, expected %d KiB or more; raise \"ulimit -l\"",
		       (uintmax_t)limit.rlim_cur >> 10, 2 * TRAFFIC_MEMORY >> 10);
	refuse(server, "%s", server->traffic.port.trouble);
}

static int open_port(struct server *server, const char *device, unsigned number)
{
	struct rc_port *port = &server->traffic.port;
	enum rc_status status = rc_open(port, device, number);

	if (status == RC_UNSUPPORTED)
		refuse(server, UNSUPPORTED);
	if (status == RC_UNLISTED)
		rc_fail(port, "be opened", "libibverbs does not list it");
	if (status != RC_READY)
		return -1;
	void *memory = map_near_adapter(port->context->device->ibdev_path, TRAFFIC_MEMORY);

	if (!memory)
		return rc_fail(port, "get memory", strerror(errno));
	if (rc_register(port, memory, TRAFFIC_MEMORY, IBV_ACCESS_REMOTE_WRITE) == 0)
		return 0;
	refuse_for_memory(server);
	return -1;
}

static void start(struct server *server, const char *device, unsigned number, const struct rc_settings *settings)
{
	struct rc_port *port = &server->traffic.port;
	char subnet[SUBNET_SIZE] = "";

	if (open_port(server, device, number) < 0 || rc_find_path(port, settings) < 0) {
		refuse(server, "%s", port->trouble);
		return;
	}
	find_subnet(port, subnet);
	struct bus bus = bus_read(port->context->device->ibdev_path);

	text_format(server->answer, LINE_SIZE, "path %u %u %u %" PRId64 " %s", rc_mtu_bytes(port->address.mtu),
		    port->pkey, bus.id, bus.mbps, subnet);
}

static void open_pairs(struct server *server)
{
	char gid[INET6_ADDRSTRLEN];
	struct endpoint own;

	server->side = NO_SIDE;
	if (traffic_open(&server->traffic, &own) < 0) {
		if (errno == EOPNOTSUPP)
			refuse(server, UNSUPPORTED);
		refuse_for_memory(server);
		return;
	}
	text_format(server->answer, LINE_SIZE, "endpoint %s %x %x %x %" PRIx64,
		    inet_ntop(AF_INET6, own.address.gid.raw, gid, sizeof(gid)), own.address.lid, own.address.mtu,
		    own.key, own.memory);
	for (unsigned i = 0; i < QUEUE_PAIRS; i++)
		text_append(server->answer, LINE_SIZE, " %x", own.pairs[i]);
}

static void take_peer(struct server *server, char *words)
{
	struct endpoint *peer = &server->traffic.peer;

	server->wave = protocol_next_number(&words, 10);
	server->side = (int)protocol_next_number(&words, 10);
	inet_pton(AF_INET6, protocol_next_word(&words), peer->address.gid.raw);
	peer->address.lid = (uint16_t)protocol_next_number(&words, 16);
	peer->address.mtu = (enum ibv_mtu)protocol_next_number(&words, 16);
	peer->key = (uint32_t)protocol_next_number(&words, 16);
	peer->memory = (uint64_t)protocol_next_number(&words, 16);
	for (unsigned i = 0; i < QUEUE_PAIRS; i++)
		peer->pairs[i] = (uint32_t)protocol_next_number(&words, 16);
}

/* Leaves the answer empty for an order that has none. */
static void obey(struct server *server, char *order)
{
	const char *verb = protocol_next_word(&order);
	bool paired = server->side != NO_SIDE;
	int64_t round_trip_ns;

	server->answer[0] = '\0';
	if (strcmp(verb, "open") == 0) {
		open_pairs(server);
	} else if (strcmp(verb, "peer") == 0) {
		take_peer(server, order);
	} else if (strcmp(verb, "drop") == 0) {
		server->side = NO_SIDE;
	} else if (paired && strcmp(verb, "connect") == 0) {
		text_format(server->answer, LINE_SIZE, "result %d 0", traffic_connect(&server->traffic));
	} else if (paired && strcmp(verb, "ping") == 0) {
		enum outcome outcome = traffic_ping(&server->traffic, &round_trip_ns);

		text_format(server->answer, LINE_SIZE, "result %d %" PRId64, outcome, round_trip_ns);
	} else if (paired && strcmp(verb, "send") == 0 && protocol_next_number(&order, 10) == server->wave &&
		   protocol_next_number(&order, 10) == server->side) {
		text_format(server->answer, LINE_SIZE, "rate %" PRId64,
			    traffic_stream(&server->traffic, protocol_next_number(&order, 10)));
	} else {
		text_copy(server->answer, LINE_SIZE, "idle");
	}
}

/* Nothing is given back here: the process ends, and the kernel does it. */
void port_process_serve(int socket, const char *device, unsigned number, const struct rc_settings *settings)
{
	struct server server = { .side = NO_SIDE };
	char order[LINE_SIZE];

	start(&server, device, number, settings);
	while (server.trouble.severity == SEVERITY_OFF) {
		if (server.answer[0])
			send(socket, server.answer, strlen(server.answer), MSG_NOSIGNAL);
		ssize_t length = recv(socket, order, sizeof(order) - 1, 0);

		if (length <= 0)
			return;
		order[length] = '\0';
		obey(&server, order);
	}
	protocol_format_trouble(server.answer, "trouble", &server.trouble);
	send(socket, server.answer, strlen(server.answer), MSG_NOSIGNAL);
}
