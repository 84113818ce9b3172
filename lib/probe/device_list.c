#include "probe/device_list.h"

#include <errno.h>
#include <fnmatch.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

#include "probe/values.h"

/* A card can have hundreds of virtual functions, and a job start cannot ask each. */
#define MAX_RAILS_OF_A_FUNCTION 16

static void copy_if_pci_address(char address[PCI_SIZE], const char *text)
{
	text_copy(address, PCI_SIZE, values_is_pci_address(text) ? text : "");
}

/*
 * The link ends in "FUNCTION/infiniband/NAME", or for a sub-function in "FUNCTION/mlx5_core.sf.N/infiniband/NAME".
 */
static void locate(int class, int folder, struct listed_device *entry)
{
	struct path target = sysfs_link(class, entry->folder_name);
	char *device = dirname(dirname(target.text)), netdev[NAME_SIZE];
	bool is_named_sf = fnmatch("*.sf.*", basename(device), 0) == 0;

	entry->physical = "device";

	/* Older kernels hang soft-RoCE under the PCI function of its network device, which is not its own. */
	entry->is_soft_roce = sysfs_value(folder, "parent", netdev, sizeof(netdev)) == 0;
	if (entry->is_soft_roce) {
		target = sysfs_link(class, file_path("../net", netdev).text);
		copy_if_pci_address(entry->parent, basename(dirname(dirname(target.text))));
		return;
	}
	copy_if_pci_address(entry->pci, basename(device));
	if (sysfs_exists(folder, "device/physfn")) {
		entry->is_virtual = true;
		entry->physical = "device/physfn";
		copy_if_pci_address(entry->parent, basename(sysfs_link(folder, "device/physfn").text));
	} else if (!entry->pci[0] && (is_named_sf || sysfs_exists(folder, "device/sfnum"))) {
		entry->is_virtual = true;
		entry->physical = "device/..";
		copy_if_pci_address(entry->parent, basename(dirname(device)));
	}
}

static bool has_empty_gid_table(const struct device *device, unsigned port, bool after_another)
{
	char name[NAME_SIZE];

	text_format(name, sizeof(name), "ports/%u/gids/0", port);
	if (sysfs_exists(device->folder, name) || errno != ENOENT)
		return false;

	/* A switchdev card has hundreds, so only the first is held to the whole description. */
	return after_another ||
	       (sysfs_exists(device->folder, dirname(name)) &&
		values_layer(sysfs_read(device, "ports/%u/link_layer", port).text) == LAYER_ETHERNET);
}

static void list_ports(const struct device *device, struct listed_device *entry)
{
	struct dirent **names;
	int count = sysfs_list(device->folder, "ports", &names);
	bool any_empty = false;

	if (count < 0 || !(entry->ports = calloc((size_t)count + 1, sizeof(*entry->ports))))
		entry->ports_error = errno;
	for (int i = 0; entry->ports && i < count; i++) {
		int64_t number = text_number(names[i]->d_name, 10);

		if (number < 0 || number > INT32_MAX)
			continue;
		if (!entry->is_iwarp && has_empty_gid_table(device, (unsigned)number, any_empty))
			any_empty = true;
		else
			entry->ports[entry->port_count++] = (unsigned)number;
	}
	entry->has_no_ports = any_empty && entry->port_count == 0;
	sysfs_free_list(names, count);
}

static int add_entry(struct device_list *devices, const char *name, const struct config *config,
		     struct error *error)
{
	struct device device = { .folder = sysfs_open_folder(devices->folder, name) };

	/* A link that leads nowhere is a device on its way out. */
	if (device.folder < 0)
		return errno == ENOENT || errno == ENOTDIR ? 0 : error_system(error, "open", "an adapter's folder");
	struct listed_device *entry = &devices->entries[devices->count++];

	text_copy(entry->folder_name, sizeof(entry->folder_name), name);
	text_clean(entry->name, sizeof(entry->name), name);
	locate(devices->folder, device.folder, entry);
	entry->is_iwarp = values_is_iwarp(sysfs_read(&device, "node_type").text);
	list_ports(&device, entry);
	file_close(device.folder);

	if (config_names_cover(&config->ignore, entry->name))
		entry->role = ROLE_IGNORED;
	else if (entry->has_no_ports)
		entry->role = ROLE_NO_PORTS;
	else if (entry->is_iwarp)
		entry->role = ROLE_IWARP;
	return 0;
}

static bool starts_with_infiniband(const struct device_list *devices, const struct listed_device *entry)
{
	struct device class = { .folder = devices->folder };

	return values_layer(
		       sysfs_read(&class, "%s/ports/%u/link_layer", entry->folder_name, entry->ports[0]).text) ==
	       LAYER_INFINIBAND;
}

/*
 * A multi-plane port's management device has a port for each plane, and shares the PCI function of the device that
 * jobs use. Whoever adds it chooses its name, though "smi0" is usual.
 */
static bool is_smi(const struct device_list *devices, const struct listed_device *entry)
{
	if (fnmatch("smi[0-9]*", entry->name, 0) == 0)
		return true;
	if (entry->port_count < 2 || !entry->pci[0])
		return false;
	for (const struct listed_device *other = devices->entries; other < devices->entries + devices->count;
	     other++)
		if (other->port_count == 1 && strcmp(other->pci, entry->pci) == 0)
			return starts_with_infiniband(devices, other);
	return false;
}

/* A virtual function is the rail unless jobs can send through its parent. */
static bool is_rail(const struct device_list *devices, const struct listed_device *entry)
{
	unsigned rails = 0;

	for (const struct listed_device *other = devices->entries; other < devices->entries + devices->count;
	     other++) {
		if (!other->has_no_ports && other->pci[0] && strcmp(other->pci, entry->parent) == 0)
			return false;
		if (other < entry && other->is_virtual && other->role == ROLE_JUDGED &&
		    strcmp(other->parent, entry->parent) == 0 && ++rails == MAX_RAILS_OF_A_FUNCTION)
			return false;
	}
	return true;
}

int device_list_read(int root, const struct config *config, struct device_list *devices, struct error *error)
{
	struct dirent **names;
	int count = sysfs_list(root, DEVICES_FOLDER, &names), result = 0;

	*devices = (struct device_list){ .folder = -1 };
	if (count < 0)
		return errno == ENOENT ? 0 : error_system(error, "list", DEVICES_FOLDER);
	devices->folder = sysfs_open_folder(root, DEVICES_FOLDER);
	devices->entries = calloc((size_t)count + 1, sizeof(*devices->entries));
	for (int i = 0; devices->entries && result == 0 && i < count; i++)
		result = add_entry(devices, names[i]->d_name, config, error);
	sysfs_free_list(names, count);
	if (!devices->entries)
		return error_set(error, "out of memory");

	for (struct listed_device *entry = devices->entries; entry < devices->entries + devices->count; entry++) {
		if (is_smi(devices, entry)) {
			entry->role = ROLE_IGNORED;
			entry->pci[0] = '\0'; /* the history knows the card's own device by that */
		}
	}
	for (struct listed_device *entry = devices->entries; entry < devices->entries + devices->count; entry++)
		if (entry->is_virtual && entry->role == ROLE_JUDGED && !is_rail(devices, entry))
			entry->role = ROLE_VIRTUAL;
	return result;
}

void device_list_free(struct device_list *devices)
{
	for (unsigned i = 0; i < devices->count; i++)
		free(devices->entries[i].ports);
	free(devices->entries);
	file_close(devices->folder);
}
