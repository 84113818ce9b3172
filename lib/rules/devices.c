/* The rules on whole adapters: absent, hung, verbs and pcie. */
#include <string.h>

#include "rules/judging.h"

#define HUNG_TO_FAIL MINUTE

static bool is_unjudged(const struct adapter *adapter)
{
	return adapter->role == ROLE_VIRTUAL || adapter->role == ROLE_IWARP || adapter->role == ROLE_NO_RAIL;
}

/* `adapter` is NULL where this check could not probe, and knows of the stuck read from the history alone. */
static void judge_hung(struct judging *judging, const struct adapter *adapter)
{
	const struct stuck_read *stuck = &judging->history->stuck;
	bool remembered = !adapter || history_is_stuck_on(judging->history, adapter);
	int64_t span = remembered ? judging->history->lifetime.now - stuck->since : 0;
	const char *file = adapter ? adapter->reading : stuck->file;
	char message[MESSAGE_SIZE];

	if (span >= HUNG_TO_FAIL)
		text_format(message, sizeof(message), "has not answered a read of %s for %s", file,
			    text_span(span).text);
	else
		text_format(message, sizeof(message), "does not answer a read of %s", file);
	text_append(message, sizeof(message), ", expected an answer at once");
	struct finding *finding = adapter ? judging_adapter(judging, CODE_HUNG, adapter, "%s", message)
					  : judging_other(judging, CODE_HUNG, stuck->adapter, "%s", message);

	if (span < HUNG_TO_FAIL || (adapter && is_unjudged(adapter))) {
		finding->severity = SEVERITY_UNKNOWN;
		finding->fixed = true;
	}
	if (remembered && stuck->infiniband)
		finding->layer = LAYER_INFINIBAND;
	else if (!adapter)
		finding->layer = LAYER_UNREAD;
}

static void judge_provider(struct judging *judging, const struct adapter *adapter)
{
	const char *provider = hardware_provider(adapter->driver, adapter->name);
	char missing[MESSAGE_SIZE] = "a provider library for it";

	if (provider && adapter->verbs == VERBS_NO_DRIVER_FILE)
		text_format(missing, sizeof(missing), PROVIDER_CONFIG_FOLDER "/%s.driver", provider);
	else if (provider)
		text_format(missing, sizeof(missing), "its provider lib%s-rdmav*.so", provider);
	judging_adapter(judging, CODE_VERBS, adapter,
			"is ACTIVE but libibverbs does not list it, expected %s; install ibverbs-providers "
			"(libibverbs on RHEL)",
			missing);
}

static void judge_verbs(struct judging *judging, const struct adapter *adapter)
{
	if (adapter->verbs == VERBS_NO_DEVICE)
		judging_adapter(judging, CODE_VERBS, adapter,
				"is ACTIVE but has no uverbs device, expected one; load ib_uverbs");
	else if (adapter->verbs == VERBS_NO_NODE)
		judging_adapter(judging, CODE_VERBS, adapter,
				"is ACTIVE but has no uverbs node in /dev/infiniband, expected udev to make one");
	else if (adapter->loader_error[0])
		judging_adapter(judging, CODE_VERBS, adapter,
				"is ACTIVE but its installed provider cannot be loaded (%s), expected it to match "
				"libibverbs",
				adapter->loader_error);
	else if (adapter->verbs == VERBS_BAD_PROVIDER)
		judging_adapter(
			judging, CODE_VERBS, adapter,
			"is ACTIVE but libibverbs does not list it, expected its installed provider to take it; "
			"check its version and " PROVIDER_CONFIG_FOLDER);
	else if (adapter->verbs != VERBS_USABLE)
		judge_provider(judging, adapter);
}

static void judge_pcie(struct judging *judging, const struct adapter *adapter)
{
	const struct weak_hop *hop = &adapter->weak_hop;

	if (hop->number)
		judging_adapter(judging, CODE_PCIE, adapter, "has %s at %g GT/s x%u, expected %g GT/s x%u",
				hop->number == 1 ? "its PCIe link" : "a PCIe switch above it",
				hop->actual.mts / 1000.0, hop->actual.lanes, hop->possible.mts / 1000.0,
				hop->possible.lanes);
}

static bool name_is_in_use(const struct snapshot *snapshot, const char *name)
{
	for_each_adapter(adapter, snapshot)
		if (strcmp(adapter->name, name) == 0)
			return true;
	return false;
}

/* The link layer that a gone adapter's ports were judged on, InfiniBand first; LAYER_UNREAD if none was. */
static enum layer layer_in_use(const struct config *config, const struct adapter_memory *memory)
{
	bool had_planes = memory->planes && !config_leaves_out(config, memory->name);
	enum layer layer = had_planes ? LAYER_ETHERNET : LAYER_UNREAD;

	for (unsigned i = 0; i < memory->port_count && layer != LAYER_INFINIBAND; i++) {
		char name[NAME_SIZE];

		text_format(name, sizeof(name), "%s:%u", memory->name, i + 1);
		if (memory->ports[i].was_active && !config_leaves_out(config, name))
			layer = memory->ports[i].layer;
	}
	return layer;
}

static void judge_gone(struct judging *judging, const struct adapter_memory *memory)
{
	enum layer layer = layer_in_use(judging->config, memory);

	/* The kernel numbers adapters as it finds them, so after a reboot another may have the lost one's name. */
	const char *subject = name_is_in_use(judging->snapshot, memory->name) ? memory->key : memory->name;

	if (layer != LAYER_UNREAD)
		judging_other(judging, CODE_ABSENT, subject, "is gone, expected %s at PCI %s as before",
			      memory->name, memory->key)
			->layer = layer;
}

static bool is_remembered(const struct history *history, const struct bare_function *bare)
{
	for_each_in(memory, history->adapters, history->adapter_count)
		if (strcmp(memory->key, bare->pci) == 0 && (!memory->gone || history_is_lasting(memory)))
			return true;
	return false;
}

static const struct adapter *working_twin(const struct snapshot *snapshot, const struct bare_function *bare)
{
	for_each_adapter(twin, snapshot)
		if (!bare->has_netdev && bare->model && twin->model == bare->model &&
		    (twin->role == ROLE_JUDGED || twin->role == ROLE_NO_PORTS))
			return twin;
	return NULL;
}

/* Whether the card needs a module loaded. Only another InfiniBand port shows that its RDMA module is there. */
static bool lacks_its_module(const struct snapshot *snapshot, const struct bare_function *bare)
{
	if (!bare->has_driver)
		return bare->infiniband || hardware_module(bare->model);
	for_each_port(port, snapshot)
		if (port->role == ROLE_JUDGED && port->layer != LAYER_ETHERNET)
			return false;
	return bare->infiniband;
}

static void judge_bare(struct judging *judging, const struct bare_function *bare)
{
	const struct adapter *twin = working_twin(judging->snapshot, bare);
	const char *module = hardware_module(bare->model);
	struct finding *finding;

	if (bare->passed_through || is_remembered(judging->history, bare))
		return;
	if (twin) {
		finding = judging_other(judging, CODE_ABSENT, bare->pci,
					"has no RDMA or network device, expected one like %s", twin->name);
	} else if (lacks_its_module(judging->snapshot, bare)) {
		finding = judging_other(
			judging, CODE_ABSENT, bare->pci, "is an %s card with no RDMA device, expected one; load %s",
			bare->infiniband ? "InfiniBand" : "Ethernet", module ? module : "its driver");
		finding->severity = SEVERITY_WARN;
	} else {
		return;
	}
	finding->layer = bare->infiniband ? LAYER_INFINIBAND : LAYER_ETHERNET;
}

void devices_judge(struct judging *judging)
{
	const struct snapshot *snapshot = judging->snapshot;

	if (snapshot->behind_stuck_probe && judging->history->stuck.adapter[0])
		judge_hung(judging, NULL);
	for_each_adapter(adapter, snapshot) {
		if (adapter->reading[0])
			judge_hung(judging, adapter);
		if (snapshot_has_live_port(snapshot, adapter)) {
			judge_verbs(judging, adapter);
			judge_pcie(judging, adapter);
		}
	}
	if (!snapshot->listed)
		return;
	for_each_in(memory, judging->history->adapters, judging->history->adapter_count)
		if (memory->gone)
			judge_gone(judging, memory);
	for_each_in(bare, snapshot->bare, snapshot->bare_count)
		judge_bare(judging, bare);
}
