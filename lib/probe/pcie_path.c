/* What the hops between an adapter and the CPU say: their counts of errors (AER), and their redirects (ACS). */
#include "probe/readers.h"

#include <string.h>

#include "probe/values.h"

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

/* A virtual function or soft-RoCE has no link of its own. */
static struct pcie_path path_of_adapter(const struct reader *reader)
{
	return path_of(reader->probing->root, snapshot_function_of(reader->device.adapter));
}

/* From the root. */
static struct path folder_of(const struct pcie_path *path, unsigned hop)
{
	struct path folder;

	text_format(folder.text, sizeof(folder.text), "sys/%.*s", path->ends[hop], path->text);
	return folder;
}

static void add_errors(int folder, const char *function, const char *file, int64_t *sum)
{
	char text[1024] = "";

	sysfs_bytes(folder, file_path(function, file).text, text, sizeof(text) - 1);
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

static void add_second_functions(const struct reader *reader, int64_t sums[INCIDENT_COUNT])
{
	const struct probing *probing = reader->probing;
	struct adapter *adapter = reader->device.adapter;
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

void pcie_path_read_errors(const struct reader *reader)
{
	struct pcie_path path = path_of_adapter(reader);
	int64_t sums[INCIDENT_COUNT] = { 0 };

	for (unsigned hop = 0; hop < path.count; hop++) {
		bool is_own = hop + 1 == path.count;

		add_function(reader->probing->root, folder_of(&path, hop).text,
			     &sums[is_own ? INCIDENT_CORRECTED : INCIDENT_CORRECTED_ABOVE],
			     &sums[is_own ? INCIDENT_UNCORRECTED : INCIDENT_UNCORRECTED_ABOVE]);
	}
	add_second_functions(reader, sums);
	memcpy(reader->device.adapter->aer, sums + FIRST_AER_INCIDENT, sizeof(reader->device.adapter->aer));
}

/* A guest needs ACS, and cannot change it. Only x86 has the flag; elsewhere the root port gives it away. */
static bool is_guest(int root, const struct pcie_path *path)
{
	char text[4096] = "";

	sysfs_bytes(root, "proc/cpuinfo", text, sizeof(text) - 1);
	return strstr(text, GUEST_FLAG) || hardware_is_emulated(pci_model(root, folder_of(path, 0).text));
}

/* Looks at the hops from `first` down, and notes the first that redirects. */
static void find_redirect(int root, const struct pcie_path *path, unsigned first, struct adapter *adapter)
{
	unsigned char config[PCIE_CONFIG_SIZE];

	/* A switch's upstream and downstream ports take turns, and only the latter have ACS. */
	for (unsigned hop = first; hop + 1 < path->count && !adapter->acs_port[0]; hop += 2) {
		struct path folder = folder_of(path, hop);
		ssize_t length = sysfs_bytes(root, file_path(folder.text, "config").text, config, sizeof(config));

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

void pcie_path_read_acs(const struct reader *reader)
{
	const struct probing *probing = reader->probing;
	struct adapter *adapter = reader->device.adapter;
	struct pcie_path own = path_of_adapter(reader);

	adapter->acs_is_known = true;
	for (unsigned i = 0; i < probing->gpus.count; i++) {
		struct pcie_path gpu = path_of(probing->root, probing->gpus.pci[i]);
		unsigned shared = shared_hops(&own, &gpu);

		/* Under one switch, they share a root port and that switch's upstream port. */
		if (shared < 2)
			continue;
		find_redirect(probing->root, &own, shared, adapter);
		find_redirect(probing->root, &gpu, shared, adapter);
	}
}
