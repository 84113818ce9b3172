/* Finds the adapters and their ports, and settles which may be read, before any port's file is touched. */

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

#include "probe/readers.h"
#include "probe/values.h"
#include "util/file.h"

#define CLASS_FOLDER "sys/class/infiniband"
#define VPD_READ_SIZE 1024 /* the read-only part comes first, and hardware gives four bytes at a time */

static void read_label(const struct device *device, const char *name, char *label, size_t size)
{
	text_clean(label, size, sysfs_read(device, "%s", name).text);
}

static void identify(const struct device *device)
{
	struct adapter *adapter = device->adapter;

	read_label(device, "node_guid", adapter->guid, sizeof(adapter->guid));
	read_label(device, "board_id", adapter->board, sizeof(adapter->board));
	read_label(device, "fw_ver", adapter->firmware, sizeof(adapter->firmware));
	sysfs_link_name(device->folder, "device/driver", adapter->driver, sizeof(adapter->driver));
	adapter->model = pci_model(device->folder, "device");
	adapter->family = hardware_family(adapter->model, adapter->driver);
}

static void read_product_data(const struct device *device)
{
	unsigned char vpd[VPD_READ_SIZE];

	sysfs_announce(device, "device/vpd");
	int fd = openat(device->folder, "device/vpd", O_RDONLY | O_CLOEXEC);
	ssize_t length = fd < 0 ? -1 : read(fd, vpd, sizeof(vpd));
	device->adapter->role_is_certain = length >= 0 || errno == ENOENT;
	file_close(fd);
	sysfs_announce(device, "");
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

static enum role role_of(const struct port *port, const struct adapter *adapter, const struct config *config)
{
	if (config_names_cover(&config->ignore, port->name))
		return ROLE_IGNORED;
	if (adapter->role != ROLE_JUDGED)
		return adapter->role;
	return config_names_cover(&config->exclude, port->name) ? ROLE_EXCLUDED : ROLE_JUDGED;
}

static int list_ports(struct snapshot *snapshot, struct device *device, const struct config *config,
		      struct error *error)
{
	struct adapter *adapter = device->adapter;
	struct dirent **entries;
	int count = sysfs_list(device->folder, "ports", &entries), result = 0;

	adapter->first_port = snapshot->port_count;
	device->ports = &snapshot->ports[adapter->first_port];
	if (count < 0 && adapter->role == ROLE_JUDGED)
		return error_system(error, "list the ports of", adapter->name);
	if (count > (int)(MAX_PORTS - snapshot->port_count))
		result = error_set(error, "it has more than the limit of %d ports", MAX_PORTS);
	for (int i = 0; result == 0 && i < count; i++) {
		int64_t number = text_number(entries[i]->d_name, 10);
		struct port *port = &snapshot->ports[snapshot->port_count];

		if (number < 0 || number > INT32_MAX)
			continue;
		port->adapter = (unsigned)(adapter - snapshot->adapters);
		port->number = (unsigned)number;
		text_format(port->name, sizeof(port->name), "%s:%u", adapter->name, port->number);
		port->role = role_of(port, adapter, config);
		for (int counter = 0; counter < COUNTER_COUNT; counter++)
			port->counters[counter] = COUNTER_UNREAD;
		snapshot->port_count++;
		adapter->port_count++;
	}
	sysfs_free_list(entries, count);
	return result;
}

static int add_adapter(int class, const char *name, const struct probe_request *request, struct snapshot *snapshot,
		       struct device *devices, struct error *error)
{
	int folder = sysfs_open_folder(class, name);

	/* A link that leads nowhere is a device on its way out. */
	if (folder < 0)
		return errno == ENOENT || errno == ENOTDIR ? 0 : error_system(error, "open", "an adapter's folder");
	if (sysfs_exists(folder, "device/physfn")) {
		close(folder);
		return 0;
	}
	if (snapshot->adapter_count == MAX_ADAPTERS)
		return error_set(error, "it has more than the limit of %d adapters", MAX_ADAPTERS);

	struct adapter *adapter = &snapshot->adapters[snapshot->adapter_count];
	struct device *device = &devices[snapshot->adapter_count++];
	*device = (struct device){ .folder = folder, .adapter = adapter };
	text_clean(adapter->name, sizeof(adapter->name), name);

	/* ConnectX-8's management twin shares its PCI function, so it gets no address to be remembered by. */
	bool is_smi = fnmatch("smi[0-9]*", name, 0) == 0;
	if (!is_smi)
		pci_address(class, name, adapter->pci);
	if (is_smi || config_names_cover(&request->config->ignore, adapter->name)) {
		adapter->role = ROLE_IGNORED;
		return 0;
	}
	identify(device);
	recognize_nvlink(device, request->history);
	return 0;
}

int adapters_list(int root, const struct probe_request *request, struct snapshot *snapshot, struct device *devices,
		  struct error *error)
{
	struct dirent **entries;
	int count = sysfs_list(root, CLASS_FOLDER, &entries), result = 0;

	if (count < 0)
		return errno == ENOENT ? 0 : error_system(error, "list", CLASS_FOLDER);
	int class = sysfs_open_folder(root, CLASS_FOLDER);
	for (int i = 0; result == 0 && i < count; i++)
		result = add_adapter(class, entries[i]->d_name, request, snapshot, devices, error);
	file_close(class);
	sysfs_free_list(entries, count);

	spread_nvlink_role(snapshot);
	for (unsigned i = 0; result == 0 && i < snapshot->adapter_count; i++)
		result = list_ports(snapshot, &devices[i], request->config, error);
	return result;
}
