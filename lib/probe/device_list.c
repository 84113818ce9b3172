/* Lists the RDMA devices, and settles from the kernel's memory what each is to a job. */
#include "probe/readers.h"

#include <errno.h>
#include <fnmatch.h>
#include <libgen.h>

#define DEVICES_FOLDER "sys/class/infiniband"
#define NODE_TYPE_RNIC 4 /* iWARP */

/* A card can have hundreds of virtual functions, and a job start cannot ask each. */
#define MAX_RAILS_OF_A_FUNCTION 16

static void copy_if_pci_address(char address[PCI_SIZE], const char *text)
{
	text_copy(address, PCI_SIZE, values_is_pci_address(text) ? text : "");
}

/* The link ends in "FUNCTION/infiniband/NAME", or in "FUNCTION/mlx5_core.sf.N/infiniband/NAME". */
static void locate(int class, struct device *device)
{
	struct path target = sysfs_link(class, device->folder_name);
	char *function = dirname(dirname(target.text));
	bool is_named_sf = fnmatch("*.sf.*", basename(function), 0) == 0;
	struct attribute netdev = device_read(device, "parent");

	/* Older kernels hang soft-RoCE under the PCI function of its network device, which is not its own. */
	device->is_soft_roce = !netdev.failed;
	if (device->is_soft_roce) {
		target = sysfs_link(class, file_path("../net", netdev.text).text);
		copy_if_pci_address(device->parent, basename(dirname(dirname(target.text))));
		return;
	}
	copy_if_pci_address(device->pci, basename(function));
	if (sysfs_exists(device->folder, "device/physfn")) {
		device->is_virtual = true;
		device->physical = "device/physfn";
		copy_if_pci_address(device->parent, basename(sysfs_link(device->folder, "device/physfn").text));
	} else if (!device->pci[0] && (is_named_sf || sysfs_exists(device->folder, "device/sfnum"))) {
		device->is_virtual = true;
		device->physical = "device/..";
		copy_if_pci_address(device->parent, basename(dirname(function)));
	}
}

static bool has_empty_gid_table(const struct device *device, unsigned port, bool after_another)
{
	char name[NAME_SIZE];

	text_format(name, sizeof(name), "ports/%u/gids/0", port);
	if (sysfs_exists(device->folder, name) || errno != ENOENT)
		return false;

	/* A switchdev card has hundreds of such ports, so the further checks are made only for the first. */
	return after_another ||
	       (sysfs_exists(device->folder, dirname(name)) &&
		values_layer(device_read(device, "ports/%u/link_layer", port).text) == LAYER_ETHERNET);
}

static void list_ports(struct device *device)
{
	bool any_empty = false;

	for_each_entry(entry, device->folder, "ports", &device->ports_error) {
		int64_t number = text_number(entry.name, 10);

		if (number < 0 || number > INT32_MAX)
			continue;
		if (!device->is_iwarp && has_empty_gid_table(device, (unsigned)number, any_empty))
			any_empty = true;
		else if (!ARRAY_PUSH(device->ports, device->port_count, (unsigned)number))
			device->ports_error = ENOMEM;
	}
	device->has_no_ports = any_empty && device->port_count == 0;
}

static int add_device(struct probing *probing, const char *name, struct error *error)
{
	int folder = sysfs_open_folder(probing->class, name);

	/* A link that leads nowhere is a device on its way out. */
	if (folder < 0)
		return errno == ENOENT || errno == ENOTDIR ? 0 : error_system(error, "open", "an adapter's folder");
	struct device *device = ARRAY_ADD(probing->devices, probing->device_count);

	if (!device)
		return error_set(error, "out of memory");
	*device = (struct device){ .probing = probing, .physical = "device", .folder = folder };
	text_copy(device->folder_name, sizeof(device->folder_name), name);
	text_clean(device->name, sizeof(device->name), name);
	locate(probing->class, device);
	device->is_iwarp = values_numbered(device_read(device, "node_type").text) == NODE_TYPE_RNIC;
	list_ports(device);
	file_close(folder);

	if (config_names_cover(&probing->request.config->ignore, device->name))
		device->role = ROLE_IGNORED;
	else if (device->has_no_ports)
		device->role = ROLE_NO_PORTS;
	else if (device->is_iwarp)
		device->role = ROLE_IWARP;
	return 0;
}

static struct attribute read_first_port(const struct device *device, const char *name)
{
	return sysfs_read(device->probing->class, NULL, "%s/ports/%u/%s", device->folder_name, device->ports[0],
			  name);
}

/*
 * A multi-plane port's management device has a port for each plane, and shares the PCI function of the device that
 * jobs use. Whoever adds it chooses its name, though "smi0" is usual.
 */
static bool is_smi(const struct device *device)
{
	if (fnmatch("smi[0-9]*", device->name, 0) == 0)
		return true;
	if (device->port_count < 2 || !device->pci[0])
		return false;
	for_each_device(other, device->probing)
		if (other->port_count == 1 && strcmp(other->pci, device->pci) == 0)
			return values_layer(read_first_port(other, "link_layer").text) == LAYER_INFINIBAND;
	return false;
}

/*
 * A container's sysfs has all of the host's devices, but its /dev only those that it was given. If /dev does not
 * show where we are, a device with no node there was not given to us if its network devices are hidden too. One
 * that has none was not given if its GIDs are hidden, or if it never worked here and is EFA or others have nodes.
 */
static bool is_not_given(const struct device *device)
{
	const struct history *history = device->probing->request.history;
	int root = device->probing->root, cause;

	if (device->verbs != VERBS_NO_NODE || device->port_count == 0 || sysfs_exists(root, HOST_MARK))
		return false;
	if (sysfs_exists(root, POD_MARK))
		return true;
	for_each_entry(netdev, device->probing->class, file_path(device->folder_name, "device/net").text, &cause)
		return false;
	if (!cause || !values_gid_is_filled(read_first_port(device, "gids/0").text))
		return true;
	for_each_in(memory, history->adapters, history->adapter_count)
		if (strcmp(memory->key, device->pci) == 0 && history_was_in_use(memory))
			return false;
	for_each_device(other, device->probing)
		if (other->verbs == VERBS_USABLE)
			return true;
	return values_layer(read_first_port(device, "link_layer").text) == LAYER_OTHER;
}

/* A virtual function is judged only if jobs cannot use its parent, as in a guest or on a switchdev card. */
static bool is_rail(const struct device *device)
{
	unsigned rails = 0;

	for_each_device(other, device->probing) {
		if (!other->has_no_ports && other->role != ROLE_NOT_GIVEN && other->pci[0] &&
		    strcmp(other->pci, device->parent) == 0)
			return false;
		if (other < device && other->is_virtual && other->role == ROLE_JUDGED &&
		    strcmp(other->parent, device->parent) == 0 && ++rails == MAX_RAILS_OF_A_FUNCTION)
			return false;
	}
	return true;
}

int device_list_read(struct probing *probing, struct error *error)
{
	int cause;

	probing->class = sysfs_open_folder(probing->root, DEVICES_FOLDER);
	if (probing->class < 0 && errno == ENOENT)
		return 0;
	for_each_entry(entry, probing->root, DEVICES_FOLDER, &cause)
		if (add_device(probing, entry.name, error) < 0)
			return -1;
	errno = cause;
	if (cause && cause != ENOENT)
		return error_system(error, "list", DEVICES_FOLDER);

	verbs_find_devices(probing);
	for_each_device(device, probing) {
		if (device->role == ROLE_JUDGED && is_not_given(device))
			device->role = ROLE_NOT_GIVEN;

		/* With its PCI address, it would share a key in the history with the card's own device. */
		if (is_smi(device)) {
			device->role = ROLE_IGNORED;
			device->pci[0] = '\0';
		}
	}
	for_each_device(device, probing)
		if (device->is_virtual && device->role == ROLE_JUDGED && !is_rail(device))
			device->role = ROLE_VIRTUAL;
	return 0;
}
