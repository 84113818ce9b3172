/* Enters the adapters and their ports in the snapshot, and settles which may be read. */

#include <errno.h>
#include <string.h>
#include <strings.h>

#include "probe/readers.h"
#include "probe/values.h"
#include "util/macros.h"

static void read_label(const struct device *device, const char *name, char *label, size_t size)
{
	text_clean(label, size, sysfs_read(device, "%s", name).text);
}

static void identify(const struct reader *reader)
{
	const struct device *device = &reader->device;
	struct adapter *adapter = device->adapter;

	read_label(device, "node_guid", adapter->guid, sizeof(adapter->guid));
	read_label(device, "board_id", adapter->board, sizeof(adapter->board));
	read_label(device, "fw_ver", adapter->firmware, sizeof(adapter->firmware));
	adapter->model = pci_model(device->folder, "device");
	if (reader->entry->is_soft_roce)
		return;
	sysfs_link_name(device->folder, "device/driver", adapter->driver, sizeof(adapter->driver));
	adapter->family = hardware_family(adapter->model, adapter->driver);
	adapter->lacks_datagrams = hardware_lacks_datagrams(adapter->model, adapter->driver);
}

static void read_product_data(const struct device *device)
{
	unsigned char vpd[VPD_READ_SIZE];
	ssize_t length = sysfs_read_bytes(device, "device/vpd", vpd, sizeof(vpd));

	device->adapter->role_is_certain = length >= 0 || errno == ENOENT;
	if (length > 0 && values_vpd_manages_nvlink(vpd, (size_t)length))
		device->adapter->role = ROLE_NVLINK;
}

static void recognize_nvlink(const struct device *device, const struct history *history)
{
	struct adapter *adapter = device->adapter;
	const struct adapter_memory *memory = history_of_adapter(history, adapter);

	adapter->role_is_certain = true;
	if (hardware_is_nvlink_board(adapter->board) || (memory && memory->is_nvlink))
		adapter->role = ROLE_NVLINK;
	else if (hardware_may_manage_nvlink(adapter->model) && !(memory && memory->role_is_certain))
		read_product_data(device);
}

/* Only some functions of an NVLink manager carry the mark. */
static void spread_nvlink_role(struct snapshot *snapshot)
{
	for_each_adapter(marked, snapshot) {
		for (unsigned i = 0; marked->role == ROLE_NVLINK && i < snapshot->adapter_count; i++) {
			struct adapter *other = &snapshot->adapters[i];

			if (other->role == ROLE_JUDGED &&
			    (snapshot_same_card(marked, other) ||
			     (marked->board[0] && strcmp(marked->board, other->board) == 0)))
				other->role = ROLE_NVLINK;
		}
	}
}

/* A device's name on a Ports= line asks for any one of its ports, so it does not overrule Exclude= for another. */
static bool is_required(const struct config *config, const struct listed_device *entry, const char *port)
{
	bool has_choice = entry->port_count > 1 && config_names_cover(&config->exclude, port) &&
			  !config_names_cover(&config->exclude, entry->name);

	for (unsigned i = 0; i < config->expectation_count; i++) {
		const char *name = config->expectations[i].name;

		if (name && (has_choice ? strcasecmp(name, port) == 0 : snapshot_name_covers(name, port)))
			return true;
	}
	return false;
}

/* `role` is what the port has unless the config names it. */
static enum role role_of(const struct config *config, const struct listed_device *entry, enum role role,
			 const char *port)
{
	if (role == ROLE_IGNORED || config_names_cover(&config->ignore, port))
		return ROLE_IGNORED;
	if (role == ROLE_NVLINK)
		return role;
	if (is_required(config, entry, port))
		return ROLE_JUDGED;
	return config_names_cover(&config->exclude, port) ? ROLE_EXCLUDED : role;
}

/*
 * In the order in which devices are given room in the snapshot. Only for the first kind is a lack of it an error.
 */
enum claim {
	CLAIM_JUDGED,
	CLAIM_EXCLUDED,
	CLAIM_OTHER,
	CLAIM_VIRTUAL,
};

static enum claim claim_of(const struct config *config, const struct listed_device *entry)
{
	enum claim claim = entry->role == ROLE_VIRTUAL ? CLAIM_VIRTUAL : CLAIM_OTHER;
	char port[NAME_SIZE];

	if (entry->role == ROLE_JUDGED && entry->port_count == 0)
		return CLAIM_JUDGED;
	for (unsigned i = 0; i < entry->port_count; i++) {
		text_format(port, sizeof(port), "%s:%u", entry->name, entry->ports[i]);
		enum role role = role_of(config, entry, entry->role, port);

		if (role == ROLE_JUDGED)
			return CLAIM_JUDGED;
		if (role == ROLE_EXCLUDED)
			claim = CLAIM_EXCLUDED;
	}
	return claim;
}

static int make_room(struct probing *probing, struct error *error)
{
	struct device_list *devices = &probing->devices;
	unsigned adapters = 0, ports = 0;

	for (enum claim claim = CLAIM_JUDGED; claim <= CLAIM_VIRTUAL; claim++) {
		for (struct listed_device *entry = devices->entries; entry < devices->entries + devices->count;
		     entry++) {
			if (entry->has_room || claim_of(probing->request->config, entry) != claim)
				continue;
			entry->has_room = adapters < MAX_ADAPTERS && entry->port_count <= MAX_PORTS - ports;
			if (entry->has_room) {
				adapters++;
				ports += entry->port_count;
			} else if (claim != CLAIM_JUDGED) {
				probing->snapshot->omits_unjudged |= entry->port_count > 0;
			} else if (adapters == MAX_ADAPTERS) {
				return error_set(error, "it has more than the limit of %d adapters", MAX_ADAPTERS);
			} else {
				return error_set(error, "it has more than the limit of %d ports", MAX_PORTS);
			}
		}
	}
	return 0;
}

static int add_adapter(const struct probing *probing, const struct listed_device *entry, struct reader *readers,
		       struct error *error)
{
	const struct probe_request *request = probing->request;
	int folder = sysfs_open_folder(probing->devices.folder, entry->folder_name);

	if (folder < 0)
		return errno == ENOENT ? 0 : error_system(error, "open", "an adapter's folder");
	struct adapter *adapter = &probing->snapshot->adapters[probing->snapshot->adapter_count];
	struct reader *reader = &readers[probing->snapshot->adapter_count++];

	*reader = (struct reader){ probing, entry, { folder, adapter, NULL }, { probing->netdevs, adapter, NULL } };
	text_copy(adapter->name, sizeof(adapter->name), entry->name);
	text_copy(adapter->pci, sizeof(adapter->pci), entry->pci);
	text_copy(adapter->parent, sizeof(adapter->parent), entry->parent);
	adapter->is_virtual = entry->is_virtual;
	adapter->role = claim_of(request->config, entry) <= CLAIM_EXCLUDED ? ROLE_JUDGED : entry->role;
	if (adapter->role != ROLE_IGNORED && (adapter->role != ROLE_VIRTUAL || request->reads_details))
		identify(reader);
	if (adapter->role == ROLE_JUDGED && !adapter->is_virtual)
		recognize_nvlink(&reader->device, request->history);
	return 0;
}

static bool is_makeshift(const struct reader *reader)
{
	return reader->entry->is_soft_roce || reader->device.adapter->lacks_datagrams;
}

static bool has_card_without_device(struct probing *probing)
{
	pci_scan(probing);
	for_each_in(bare, probing->snapshot->bare, probing->snapshot->bare_count)
		if (!bare->passed_through && (bare->infiniband || hardware_module(bare->model)))
			return true;
	return false;
}

/* A card that the admin has put under Ignore= is not one that the node has lost. */
static bool is_real_node(struct probing *probing, const struct reader *readers)
{
	bool ignores_one = false;

	for_each_in(reader, readers, probing->snapshot->adapter_count) {
		if (!is_makeshift(reader) && reader->device.adapter->role == ROLE_JUDGED)
			return true;
		ignores_one |= config_names_cover(&probing->request->config->ignore, reader->entry->name);
	}
	return (!ignores_one && history_had_real_adapter(probing->request->history)) ||
	       has_card_without_device(probing);
}

/* MANA and soft-RoCE must not stand in for a real adapter. Where there never was one, they are what the node has.
 */
static void set_makeshifts_aside(struct probing *probing, const struct reader *readers)
{
	const struct reader *end = readers + probing->snapshot->adapter_count;

	for (const struct reader *reader = readers; reader < end; reader++) {
		struct listed_device *entry = &probing->devices.entries[reader->entry - probing->devices.entries];

		if (!is_makeshift(reader) || entry->role != ROLE_JUDGED || !is_real_node(probing, readers))
			continue;
		entry->role = ROLE_NO_RAIL;
		if (claim_of(probing->request->config, entry) > CLAIM_EXCLUDED)
			reader->device.adapter->role = ROLE_NO_RAIL;
	}
}

static int add_ports(struct reader *reader, struct error *error)
{
	const struct config *config = reader->probing->request->config;
	const struct listed_device *entry = reader->entry;
	struct snapshot *snapshot = reader->probing->snapshot;
	struct adapter *adapter = reader->device.adapter;

	errno = entry->ports_error;
	if (entry->ports_error && adapter->role == ROLE_JUDGED)
		return error_system(error, "list the ports of", adapter->name);
	snapshot->omits_unjudged |= entry->ports_error != 0;
	adapter->first_port = snapshot->port_count;
	adapter->port_count = entry->port_count;
	reader->device.ports = &snapshot->ports[adapter->first_port];
	for (unsigned i = 0; i < entry->port_count; i++) {
		struct port *port = &snapshot->ports[snapshot->port_count++];

		port->adapter = (unsigned)(adapter - snapshot->adapters);
		port->number = entry->ports[i];
		text_format(port->name, sizeof(port->name), "%s:%u", adapter->name, port->number);
		port->role = role_of(config, entry, adapter->role == ROLE_NVLINK ? ROLE_NVLINK : entry->role,
				     port->name);
		port->needs_name = port->role == ROLE_JUDGED && entry->role != ROLE_JUDGED;
		port->is_excluded = port->role == ROLE_JUDGED && config_names_cover(&config->exclude, port->name);
		for (int counter = 0; counter < COUNTER_COUNT; counter++)
			port->counters[counter] = COUNTER_UNREAD;
	}
	return 0;
}

int adapters_list(struct probing *probing, struct reader *readers, struct error *error)
{
	int result = make_room(probing, error);

	for (unsigned i = 0; result == 0 && i < probing->devices.count; i++)
		if (probing->devices.entries[i].has_room)
			result = add_adapter(probing, &probing->devices.entries[i], readers, error);
	spread_nvlink_role(probing->snapshot);
	set_makeshifts_aside(probing, readers);
	for (unsigned i = 0; result == 0 && i < probing->snapshot->adapter_count; i++)
		result = add_ports(&readers[i], error);
	return result;
}
