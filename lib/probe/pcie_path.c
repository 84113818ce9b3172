/* What the hops between an adapter and the CPU say: their counts of errors (AER), and their redirects (ACS). */
#include "probe/readers.h"

#define MAX_DEPTH 16

/* The PCI functions on the way to a device: the root port first, and the device's own last. */
struct pcie_path {
	char text[512]; /* "devices/pci0000:00/0000:00:01.0/0000:01:00.0" */
	unsigned count;
	int ends[MAX_DEPTH]; /* of each function's folder in the text */
};

static struct pcie_path path_of(int root, const char *pci)
{
	struct path target = sysfs_link(root, file_path(FUNCTIONS_FOLDER, pci).text);
	char *start = strstr(target.text, "devices/"), *rest = start;
	struct pcie_path path = { 0 };

	if (!start || !text_copy(path.text, sizeof(path.text), start))
		return path;
	for (const char *name; path.count < MAX_DEPTH && (name = strsep(&rest, "/"));)
		if (values_is_pci_address(name))
			path.ends[path.count++] = (int)(name - start) + (int)strlen(name);
	return path;
}

/* The hop's folder, relative to the node's root folder. */
static struct path folder_of(const struct pcie_path *path, unsigned hop)
{
	return file_path_format("sys/%.*s", path->ends[hop], path->text);
}

/* The sum is the count plus one, as in the snapshot, so that 0 means unread. */
static void add_errors(int folder, const char *function, const char *file, int64_t *sum)
{
	char text[1024] = "";

	sysfs_bytes(folder, NULL, file_path(function, file).text, text, sizeof(text) - 1);
	int64_t total = values_aer_total(text);

	if (total >= 0)
		*sum += total + (*sum == 0);
}

static void add_function(int folder, const char *function, int64_t *corrected, int64_t *uncorrected)
{
	add_errors(folder, function, "aer_dev_correctable", corrected);
	if (!*corrected)
		return;
	add_errors(folder, function, "aer_dev_nonfatal", uncorrected);
	add_errors(folder, function, "aer_dev_fatal", uncorrected);
}

static void add_second_functions(const struct device *device, int64_t sums[INCIDENT_COUNT])
{
	const struct probing *probing = device->probing;
	struct adapter *adapter = device->adapter;
	const char *own = snapshot_function_of(adapter);
	char pci[PCI_SIZE];

	for (unsigned number = 0; number < FUNCTIONS_OF_A_CARD; number++) {
		text_format(pci, sizeof(pci), "%.*s.%u", (int)strcspn(own, "."), own, number);
		if (!pci_is_second_function(probing->root, probing->snapshot, adapter, pci))
			continue;
		adapter->aer_functions |= 1U << number;
		add_function(probing->root, file_path(FUNCTIONS_FOLDER, pci).text, &sums[INCIDENT_CORRECTED],
			     &sums[INCIDENT_UNCORRECTED]);
	}
}

static void read_errors(const struct device *device, const struct pcie_path *path)
{
	int64_t sums[INCIDENT_COUNT] = { 0 };

	for (unsigned hop = 0; hop < path->count; hop++) {
		bool is_own = hop + 1 == path->count;

		add_function(device->probing->root, folder_of(path, hop).text,
			     &sums[is_own ? INCIDENT_CORRECTED : INCIDENT_CORRECTED_ABOVE],
			     &sums[is_own ? INCIDENT_UNCORRECTED : INCIDENT_UNCORRECTED_ABOVE]);
	}
	add_second_functions(device, sums);
	memcpy(device->adapter->aer, sums + FIRST_AER_INCIDENT, sizeof(device->adapter->aer));
}

/* A guest cannot change ACS. On x86 the CPU's flags show a guest, and elsewhere an emulated root port does. */
static bool is_guest(int root, const struct pcie_path *path)
{
	char text[4096] = "";

	sysfs_bytes(root, NULL, "proc/cpuinfo", text, sizeof(text) - 1);
	return strstr(text, GUEST_FLAG) || hardware_is_emulated(pci_model(root, folder_of(path, 0).text));
}

/* Finds the first hop, from `first` down, that redirects. */
static void find_redirect(int root, const struct pcie_path *path, unsigned first, struct adapter *adapter)
{
	unsigned char config[PCIE_CONFIG_SIZE];

	/* Upstream and downstream ports alternate, and only the latter have ACS. */
	for (unsigned hop = first; hop + 1 < path->count && !adapter->acs_port[0]; hop += 2) {
		struct path folder = folder_of(path, hop);
		ssize_t length =
			sysfs_bytes(root, NULL, file_path(folder.text, "config").text, config, sizeof(config));

		adapter->acs_is_known &= length > PCI_HEADER_SIZE;
		if (length > 0 && values_acs_control(config, (size_t)length) & ACS_REDIRECTS &&
		    !is_guest(root, path))
			text_copy(adapter->acs_port, sizeof(adapter->acs_port), basename(folder.text));
	}
}

static unsigned shared_hops(const struct pcie_path *one, const struct pcie_path *other)
{
	unsigned count = 0;

	while (count + 1 < one->count && count + 1 < other->count && one->ends[count] == other->ends[count] &&
	       strncmp(one->text, other->text, (size_t)one->ends[count]) == 0)
		count++;
	return count;
}

static void read_acs(const struct device *device, const struct pcie_path *own)
{
	const struct probing *probing = device->probing;
	struct adapter *adapter = device->adapter;

	adapter->acs_is_known = true;
	for (unsigned i = 0; i < probing->gpu_count; i++) {
		struct pcie_path gpu = path_of(probing->root, probing->gpus[i]);
		unsigned shared = shared_hops(own, &gpu);

		/* Under one switch, they share a root port and that switch's upstream port. */
		if (shared < 2)
			continue;
		find_redirect(probing->root, own, shared, adapter);
		find_redirect(probing->root, &gpu, shared, adapter);
	}
}

static bool has_data_direct(int root)
{
	for_each_entry(entry, root, FUNCTIONS_FOLDER, NULL)
		if (pci_model(root, file_path(FUNCTIONS_FOLDER, entry.name).text) == MODEL_DATA_DIRECT)
			return true;
	return false;
}

void pcie_path_read(const struct probing *probing)
{
	bool redirects = false;

	for_each_device(device, probing) {
		if (device->adapter->role != ROLE_JUDGED)
			continue;
		struct pcie_path path = path_of(probing->root, snapshot_function_of(device->adapter));

		read_errors(device, &path);
		read_acs(device, &path);
		redirects |= device->adapter->acs_port[0] != '\0';
	}

	/* Data Direct needs ACS to redirect on all of the node's switches, and rdma-core's rdma_topo sets it so. */
	if (redirects && has_data_direct(probing->root))
		for_each_adapter(adapter, probing->snapshot)
			adapter->acs_port[0] = '\0';
}
