/* Enters the adapters and their ports in the snapshot, and settles which may be read. */

#include <errno.h>
#include <strings.h>

#include "probe/readers.h"

static void identify(const struct device *device)
{
	struct adapter *adapter = device->adapter;

	text_clean(adapter->guid, sizeof(adapter->guid), device_read(device, "node_guid").text);
	text_clean(adapter->board, sizeof(adapter->board), device_read(device, "board_id").text);
	text_clean(adapter->firmware, sizeof(adapter->firmware), device_read(device, "fw_ver").text);
	adapter->model = pci_model(device->folder, "device");
	if (device->is_soft_roce)
		return;
	sysfs_link_name(device->folder, "device/driver", adapter->driver, sizeof(adapter->driver));
	adapter->family = hardware_family(adapter->model, adapter->driver);
	adapter->lacks_datagrams = hardware_lacks_datagrams(adapter->model, adapter->driver);
}

static void read_product_data(const struct device *device)
{
	unsigned char vpd[VPD_READ_SIZE];
	ssize_t length = sysfs_bytes(device->folder, device->adapter, "device/vpd", vpd, sizeof(vpd));

	device->adapter->role_is_certain = length >= 0 || errno == ENOENT;
	if (length > 0 && values_vpd_manages_nvlink(vpd, (size_t)length))
		device->adapter->role = ROLE_NVLINK;
}

static void recognize_nvlink(const struct device *device)
{
	struct adapter *adapter = device->adapter;
	const struct adapter_memory *memory = history_of_adapter(device->probing->request.history, adapter);

	adapter->role_is_certain = true;
	if (hardware_is_nvlink_board(adapter->board) || (memory && memory->is_nvlink))
		adapter->role = ROLE_NVLINK;
	else if (hardware_may_manage_nvlink(adapter->model) && !(memory && memory->role_is_certain))
		read_product_data(device);
}

/* Only some functions of an NVLink manager are marked in their product data, so the others take their role. */
static void spread_nvlink_role(struct snapshot *snapshot)
{
	for_each_adapter(marked, snapshot)
		for_each_adapter(other, snapshot)
			if (marked->role == ROLE_NVLINK && other->role == ROLE_JUDGED &&
			    (snapshot_same_card(marked, other) ||
			     (marked->board[0] && strcmp(marked->board, other->board) == 0)))
				other->role = ROLE_NVLINK;
}

/* Whether Ports= names the port. "Ports=mlx4_0" needs just one of its ports, so Exclude= can take another. */
static bool is_required(const struct config *config, const struct device *device, const char *port)
{
	bool has_choice = device->port_count > 1 && config_names_cover(&config->exclude, port) &&
			  !config_names_cover(&config->exclude, device->name);

	for_each_in(line, config->expectations, config->expectation_count)
		if (line->name &&
		    (has_choice ? strcasecmp(line->name, port) == 0 : snapshot_name_covers(line->name, port)))
			return true;
	return false;
}

/* `role` is what the port has unless the config names it. */
static enum role role_of(const struct config *config, const struct device *device, enum role role, const char *port)
{
	if (role == ROLE_IGNORED || config_names_cover(&config->ignore, port))
		return ROLE_IGNORED;
	if (role == ROLE_NVLINK)
		return role;
	if (is_required(config, device, port))
		return ROLE_JUDGED;
	return config_names_cover(&config->exclude, port) ? ROLE_EXCLUDED : role;
}

/* Which devices get room in the snapshot first. It is an error only if a judged device gets none. */
enum claim {
	CLAIM_JUDGED,
	CLAIM_EXCLUDED,
	CLAIM_OTHER,
	CLAIM_VIRTUAL,
};

static enum claim claim_of(const struct config *config, const struct device *device)
{
	enum claim claim = device->role == ROLE_VIRTUAL ? CLAIM_VIRTUAL : CLAIM_OTHER;
	char port[NAME_SIZE];

	if (device->role == ROLE_JUDGED && device->port_count == 0)
		return CLAIM_JUDGED;
	for (unsigned i = 0; i < device->port_count; i++) {
		text_format(port, sizeof(port), "%s:%u", device->name, device->ports[i]);
		enum role role = role_of(config, device, device->role, port);

		if (role == ROLE_JUDGED)
			return CLAIM_JUDGED;
		if (role == ROLE_EXCLUDED)
			claim = CLAIM_EXCLUDED;
	}
	return claim;
}

static int make_room(struct probing *probing, struct error *error)
{
	unsigned adapters = 0, ports = 0;

	for (enum claim claim = CLAIM_JUDGED; claim <= CLAIM_VIRTUAL; claim++) {
		for_each_device(device, probing) {
			if (device->has_room || claim_of(probing->request.config, device) != claim)
				continue;
			device->has_room = adapters < MAX_ADAPTERS && device->port_count <= MAX_PORTS - ports;
			if (device->has_room) {
				adapters++;
				ports += device->port_count;
			} else if (claim != CLAIM_JUDGED) {
				probing->snapshot->omits_unjudged |= device->port_count > 0;
			} else if (adapters == MAX_ADAPTERS) {
				return error_set(error, "it has more than the limit of %d adapters", MAX_ADAPTERS);
			} else {
				return error_set(error, "it has more than the limit of %d ports", MAX_PORTS);
			}
		}
	}
	return 0;
}

/* Also moves the device up in the list, to the same place that its adapter has in the snapshot. */
static int add_adapter(struct probing *probing, const struct device *listed, struct error *error)
{
	int folder = sysfs_open_folder(probing->class, listed->folder_name);

	if (folder < 0)
		return errno == ENOENT ? 0 : error_system(error, "open", "an adapter's folder");
	struct device *device = &probing->devices[probing->snapshot->adapter_count];
	struct adapter *adapter = &probing->snapshot->adapters[probing->snapshot->adapter_count++];

	*device = *listed;
	device->folder = folder;
	device->adapter = adapter;
	text_copy(adapter->name, sizeof(adapter->name), device->name);
	text_copy(adapter->pci, sizeof(adapter->pci), device->pci);
	text_copy(adapter->parent, sizeof(adapter->parent), device->parent);
	adapter->is_virtual = device->is_virtual;
	adapter->verbs = device->verbs;
	adapter->role = claim_of(probing->request.config, device) <= CLAIM_EXCLUDED ? ROLE_JUDGED : device->role;
	if (adapter->role != ROLE_IGNORED && adapter->role != ROLE_NOT_GIVEN &&
	    (adapter->role != ROLE_VIRTUAL || probing->request.reads_details))
		identify(device);
	if (adapter->role == ROLE_JUDGED && !adapter->is_virtual)
		recognize_nvlink(device);
	return 0;
}

static bool is_makeshift(const struct device *device)
{
	return device->is_soft_roce || device->adapter->lacks_datagrams;
}

static bool has_card_without_device(struct probing *probing)
{
	pci_scan(probing);
	for_each_in(bare, probing->snapshot->bare, probing->snapshot->bare_count)
		if (!bare->passed_through && (bare->infiniband || hardware_module(bare->model)))
			return true;
	return probing->has_slingshot;
}

/* Slingshot nodes run soft-RoCE for Lustre alone. */
static bool runs_on_slingshot(const struct device *device)
{
	return device->is_soft_roce && device->parent[0] &&
	       hardware_is_slingshot(
		       pci_model(device->probing->root, file_path(FUNCTIONS_FOLDER, device->parent).text));
}

/* Whether the node has a real card, or had one. A card that the admin has put under Ignore= does not count. */
static bool is_real_node(struct probing *probing)
{
	bool ignores_one = false;

	for_each_device(device, probing) {
		if ((!is_makeshift(device) && device->adapter->role == ROLE_JUDGED) || runs_on_slingshot(device))
			return true;
		ignores_one |= config_names_cover(&probing->request.config->ignore, device->name);
	}
	return (!ignores_one && history_had_real_adapter(probing->request.history)) ||
	       has_card_without_device(probing);
}

/* MANA and soft-RoCE are judged only on a node with no real card, or they would hide the loss of one. */
static void set_makeshifts_aside(struct probing *probing)
{
	for_each_device(device, probing) {
		if (!is_makeshift(device) || device->role != ROLE_JUDGED || !is_real_node(probing))
			continue;
		device->role = ROLE_NO_RAIL;
		if (claim_of(probing->request.config, device) > CLAIM_EXCLUDED)
			device->adapter->role = ROLE_NO_RAIL;
	}
}

static int add_ports(const struct device *device, struct error *error)
{
	const struct config *config = device->probing->request.config;
	struct snapshot *snapshot = device->probing->snapshot;
	struct adapter *adapter = device->adapter;

	errno = device->ports_error;
	if (device->ports_error && adapter->role == ROLE_JUDGED)
		return error_system(error, "list the ports of", adapter->name);
	snapshot->omits_unjudged |= device->ports_error != 0;
	adapter->first_port = snapshot->port_count;
	adapter->port_count = device->port_count;
	for (unsigned i = 0; i < device->port_count; i++) {
		struct port *port = &snapshot->ports[snapshot->port_count++];

		port->adapter = (unsigned)(adapter - snapshot->adapters);
		port->number = device->ports[i];
		text_format(port->name, sizeof(port->name), "%s:%u", adapter->name, port->number);
		port->role = role_of(config, device, adapter->role == ROLE_NVLINK ? ROLE_NVLINK : device->role,
				     port->name);
		port->needs_name = port->role == ROLE_JUDGED && device->role != ROLE_JUDGED;
		port->is_excluded = port->role == ROLE_JUDGED && config_names_cover(&config->exclude, port->name);
		for (int counter = 0; counter < COUNTER_COUNT; counter++)
			port->counters[counter] = COUNTER_UNREAD;
	}
	return 0;
}

int adapters_list(struct probing *probing, struct error *error)
{
	int result = make_room(probing, error);

	for_each_device(device, probing)
		if (result == 0 && device->has_room)
			result = add_adapter(probing, device, error);
	probing->device_count = probing->snapshot->adapter_count;
	spread_nvlink_role(probing->snapshot);
	set_makeshifts_aside(probing);
	for (unsigned i = 0; result == 0 && i < probing->device_count; i++)
		result = add_ports(&probing->devices[i], error);
	return result;
}
