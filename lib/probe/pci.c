/* The PCI side of adapters. */
#include "probe/readers.h"

#define MAX_HOPS 8
#define VENDOR_NVIDIA 0x10de
#define VENDOR_AMD 0x1002

enum pci_class {
	CLASS_ETHERNET = 0x0200,
	CLASS_INFINIBAND = 0x0207,
	CLASS_FABRIC = 0x0208,	      /* Omni-Path */
	CLASS_OTHER_NETWORK = 0x0280, /* ConnectX-3, whose ports can be either */
	CLASS_FIRST_DISPLAY = 0x0300,
	CLASS_LAST_DISPLAY = 0x03ff,
	CLASS_SERIAL_INFINIBAND = 0x0c06, /* True Scale and early Mellanox cards */
	CLASS_ACCELERATOR = 0x1200,	  /* AMD's MI300 */
};

/* Reads a number such as "0x15b3". Returns -1 if there is none. */
static int64_t read_id(int folder, const char *function, const char *name)
{
	return text_number(sysfs_read(folder, NULL, "%s/%s", function, name).text, 16);
}

uint32_t pci_model(int folder, const char *function)
{
	int64_t vendor = read_id(folder, function, "vendor");
	int64_t device = read_id(folder, function, "device");

	return vendor < 0 || device < 0 ? 0 : (uint32_t)(vendor & 0xffff) << 16 | (uint32_t)(device & 0xffff);
}

static bool passes_through(const char *driver)
{
	return strstr(driver, "vfio") || strstr(driver, "pci-stub") || strstr(driver, "pciback") ||
	       strstr(driver, "uio");
}

static bool has_adapter(const struct snapshot *snapshot, const char *address)
{
	for_each_adapter(adapter, snapshot)
		if (strcmp(adapter->pci, address) == 0 || strcmp(adapter->parent, address) == 0)
			return true;
	return false;
}

static void add_if_bare(int functions, const char *address, int64_t class, struct probing *probing)
{
	struct snapshot *snapshot = probing->snapshot;
	bool infiniband = class == CLASS_INFINIBAND || class == CLASS_SERIAL_INFINIBAND;
	bool either = class == CLASS_FABRIC || class == CLASS_OTHER_NETWORK;
	char driver[LABEL_SIZE];

	/* A device that was moved to another namespace leaves its parent folder behind, empty. */
	if ((!infiniband && !either && class != CLASS_ETHERNET) ||
	    sysfs_exists(functions, file_path(address, "infiniband").text) ||
	    sysfs_exists(functions, file_path(address, "physfn").text))
		return;
	sysfs_link_name(functions, file_path(address, "driver").text, driver, sizeof(driver));
	struct bare_function bare = {
		.model = pci_model(functions, address),
		.has_netdev = sysfs_exists(functions, file_path(address, "net").text),
		.has_driver = driver[0] != '\0',
		.passed_through = passes_through(driver),
	};
	probing->has_slingshot |= hardware_is_slingshot(bare.model);
	bare.infiniband = infiniband || (either && !bare.has_netdev && hardware_module(bare.model));
	text_copy(bare.pci, sizeof(bare.pci), address);

	/* A pod cannot tell whether such a card was meant for it. Its history tells of one that it has had. */
	if ((bare.infiniband || !bare.has_netdev) && !sysfs_exists(probing->root, POD_MARK))
		snapshot->bare[snapshot->bare_count++] = bare;
}

static void add_if_gpu(int functions, const char *address, struct probing *probing)
{
	int64_t vendor = read_id(functions, address, "vendor");

	probing->snapshot->gpu_count += vendor == VENDOR_NVIDIA;
	if ((vendor == VENDOR_NVIDIA || vendor == VENDOR_AMD) && probing->gpu_count < MAX_GPUS)
		text_copy(probing->gpus[probing->gpu_count++], PCI_SIZE, address);
}

void pci_scan(struct probing *probing)
{
	if (probing->is_scanned)
		return;
	probing->is_scanned = true;
	int functions = sysfs_open_folder(probing->root, FUNCTIONS_FOLDER);

	for_each_entry(entry, probing->root, FUNCTIONS_FOLDER, NULL) {
		if (!values_is_pci_address(entry.name) || has_adapter(probing->snapshot, entry.name))
			continue;
		int64_t class = read_id(functions, entry.name, "class") / 0x100;

		if ((class >= CLASS_FIRST_DISPLAY && class <= CLASS_LAST_DISPLAY) || class == CLASS_ACCELERATOR)
			add_if_gpu(functions, entry.name, probing);
		else if (probing->snapshot->bare_count < MAX_BARE_FUNCTIONS)
			add_if_bare(functions, entry.name, class, probing);
	}
	file_close(functions);
}

static bool is_in_a_bond(int root, const char *function)
{
	struct path folder = file_path(function, "net");

	for_each_entry(netdev, root, folder.text, NULL)
		if (sysfs_exists(root, file_path(file_path(folder.text, netdev.name).text, "bonding_slave").text))
			return true;
	return false;
}

bool pci_is_second_function(int root, const struct snapshot *snapshot, const struct adapter *adapter,
			    const char *pci)
{
	const char *own = snapshot_function_of(adapter);
	struct path function = file_path(FUNCTIONS_FOLDER, pci);

	if (!own[0] || strncmp(own, pci, strcspn(own, ".") + 1) != 0 || has_adapter(snapshot, pci) ||
	    !sysfs_exists(root, file_path(function.text, "net").text) ||
	    sysfs_exists(root, file_path(function.text, "physfn").text))
		return false;
	return snapshot_uplinks_below(snapshot, adapter) ||
	       (is_in_a_bond(root, function.text) && is_in_a_bond(root, file_path(FUNCTIONS_FOLDER, own).text));
}

static struct pcie_link read_link(const struct device *device, const char *function, const char *which)
{
	struct attribute speed = device_read(device, "%s/%s_link_speed", function, which);

	if (speed.failed)
		return (struct pcie_link){ 0 };
	return values_pcie_link(speed.text, device_read(device, "%s/%s_link_width", function, which).text);
}

static bool is_below(struct pcie_link link, struct pcie_link other)
{
	return link.mts < other.mts || link.lanes < other.lanes;
}

/*
 * A link joins a function to the port that is its parent folder. That port's own parent is the root, or the
 * upstream side of a switch, where the next link starts.
 */
void pci_find_weak_hop(const struct device *device)
{
	char function[128];

	text_copy(function, sizeof(function), device->physical);
	for (unsigned hop = 0; hop < MAX_HOPS; hop++) {
		struct pcie_link actual = read_link(device, function, "current");

		if (!actual.mts)
			return;
		struct pcie_link below = read_link(device, function, "max");
		text_append(function, sizeof(function), "/..");
		if (is_below(actual, below)) {
			if (hardware_is_emulated(pci_model(device->folder, function)))
				return;
			struct pcie_link above = read_link(device, function, "max");
			struct pcie_link possible = { MIN(below.mts, above.mts), MIN(below.lanes, above.lanes) };

			if (is_below(actual, possible)) {
				device->adapter->weak_hop = (struct weak_hop){ hop + 1, actual, possible };
				return;
			}
		}
		text_append(function, sizeof(function), "/..");
	}
}
