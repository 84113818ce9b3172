/* The rules on what the kernel tells of adapters: driver, pcie for errors, acs, and the likely cause of others. */
#include <inttypes.h>

#include "rules/judging.h"

/* About what a 16 GT/s x16 link has at the bit error rate that PCIe allows, 1e-12. */
#define CORRECTED_PER_HOUR 1000

static bool is_since(const struct incident_memory *incident, int64_t since)
{
	return incident->at && incident->at > since - INCIDENT_LIFE;
}

static void add(struct incident_memory *incident, int64_t count, int64_t at)
{
	if (count <= 0)
		return;
	incident->recent = MIN((is_since(incident, at) ? incident->recent : 0) + count, UINT32_MAX);
	incident->total += MIN(count, UINT32_MAX);
	incident->at = MAX(at, 1);
}

/* Corrected errors are gathered as "a few" for an hour from the first, and count only if they reach the limit. */
static void add_pcie_errors(struct adapter_memory *memory, enum incident incident, int64_t count, int64_t at)
{
	if (incident >= INCIDENT_CORRECTED && count > 0) {
		struct incident_memory *few =
			&memory->incidents[INCIDENT_FEW_CORRECTED + incident - INCIDENT_CORRECTED];

		add(few, count, is_since(few, at) ? few->at : at);
		if (few->recent < CORRECTED_PER_HOUR)
			return;
		count = few->recent;
		few->at = 0;
	}
	add(&memory->incidents[incident], count, at);
}

void incidents_remember_pcie(struct adapter_memory *memory, const struct adapter *adapter, int64_t now)
{
	/* If the counters were last read over an hour ago, a rise is dated then, and so gives no finding. */
	int64_t at = now - memory->aer_at > INCIDENT_LIFE ? memory->aer_at : now;
	bool is_comparable = memory->aer_functions == adapter->aer_functions;

	if (adapter->acs_is_known)
		text_copy(memory->acs_port, sizeof(memory->acs_port), adapter->acs_port);
	for (int i = 0; i < AER_COUNT; i++) {
		if (!adapter->aer[i])
			continue;
		if (memory->aer[i] && is_comparable)
			add_pcie_errors(memory, FIRST_AER_INCIDENT + i, adapter->aer[i] - memory->aer[i], at);
		memory->aer[i] = adapter->aer[i];
		memory->aer_at = now;
		memory->aer_functions = adapter->aer_functions;
	}
}

/* A function whose driver gave up has no RDMA device, and gets a memory only to keep the cause. */
static void remember_bare(struct history *history, const char *pci)
{
	for_each_in(memory, history->adapters, history->adapter_count)
		if (strcmp(memory->key, pci) == 0)
			return;
	struct adapter_memory *added = history_add(history);

	if (!added)
		return;
	added->gone = true;
	text_copy(added->key, sizeof(added->key), pci);
	text_copy(added->name, sizeof(added->name), pci);
}

/* The log's clock drifts, so a new record is dated no earlier than our last read of the log. */
static void remember_logged(struct history *history, const struct logged *logged)
{
	int64_t at = MAX(history->lifetime.now - logged->age, history->kernel_log.read_at);

	if (logged->number < history->kernel_log.next ||
	    (!history->kernel_log.read_at && logged->age > INCIDENT_LIFE))
		return;
	for_each_in(memory, history->adapters, history->adapter_count)
		if (strcmp(memory->key, logged->pci) == 0 || strcmp(memory->parent, logged->pci) == 0)
			add(&memory->incidents[logged->incident], logged->count, at);
}

void incidents_remember_log(struct history *history, const struct snapshot *snapshot)
{
	const struct kernel_log *log = &snapshot->log;

	for_each_in(logged, log->entries, log->count) {
		if (snapshot_find_bare(snapshot, logged->pci))
			remember_bare(history, logged->pci);
		remember_logged(history, logged);
	}
	if (log->next && log->next >= history->kernel_log.next) {
		history->kernel_log.next = log->next;
		if (!log->is_cut_short)
			history->kernel_log.read_at = history->lifetime.now;
	}
}

static void judge_incident(struct judging *judging, const struct adapter *adapter, enum incident incident,
			   int64_t count)
{
	const struct incident_info *info = &incident_table[incident];
	struct finding *finding;

	if (incident >= FIRST_ROUTINE_INCIDENT) {
		finding = judging_adapter(judging, info->code, adapter, "had %s, as some sound machines do",
					  info->what);
		finding->severity = SEVERITY_INFO;
	} else if (incident >= INCIDENT_CORRECTED) {
		finding = judging_adapter(judging, info->code, adapter,
					  "has had %s (AER counted %" PRId64 "), expected under %d an hour",
					  info->what, count, CORRECTED_PER_HOUR);
	} else if (incident >= FIRST_AER_INCIDENT) {
		finding = judging_adapter(judging, info->code, adapter,
					  "has had %s (AER counted %" PRId64 "), expected none", info->what, count);
	} else {
		finding = judging_adapter(judging, info->code, adapter,
					  "had %s in the past hour, by the kernel's log; expected no such record",
					  info->what);
	}

	/* An error that was corrected has cost no data, so Fail= does not drain for it. */
	finding->fixed = incident >= INCIDENT_CORRECTED;
}

/*
 * A card that has never worked may just have no cable, so only a failure of its firmware counts, which would also
 * keep it from working. On a switchdev card, the virtual function gets the finding if there is one.
 */
static bool concerns_jobs(const struct snapshot *snapshot, const struct adapter *adapter,
			  const struct adapter_memory *memory, enum incident incident)
{
	if (history_was_in_use(memory))
		return true;
	if (incident != INCIDENT_CRASH && incident != INCIDENT_TIMEOUT && incident != INCIDENT_RESET)
		return false;
	return adapter->role == ROLE_NO_PORTS ? !snapshot_has_rail_above(snapshot, adapter)
					      : snapshot_has_judged_port(snapshot, adapter);
}

/* Judges the first incident of the past hour that has this code. */
static void judge_first(struct judging *judging, const struct adapter *adapter, const struct adapter_memory *memory,
			enum code code)
{
	for (enum incident incident = 0; incident < INCIDENT_COUNT; incident++) {
		if (incident_table[incident].code == code &&
		    is_since(&memory->incidents[incident], judging->history->lifetime.now) &&
		    concerns_jobs(judging->snapshot, adapter, memory, incident)) {
			judge_incident(judging, adapter, incident, memory->incidents[incident].recent);
			return;
		}
	}
}

void incidents_judge(struct judging *judging)
{
	for_each_adapter(adapter, judging->snapshot) {
		const struct adapter_memory *memory = history_of_adapter(judging->history, adapter);

		if (!memory)
			continue;
		judge_first(judging, adapter, memory, CODE_DRIVER);
		judge_first(judging, adapter, memory, CODE_PCIE);
		if (memory->acs_port[0] && history_was_in_use(memory))
			judging_adapter(
				judging, CODE_ACS, adapter,
				"reaches its GPU through the CPU, as ACS redirects at %s; expected a direct path",
				memory->acs_port);
	}
	if (judging->snapshot->log.is_cut_short)
		judging_other(judging, CODE_UNREADABLE, "",
			      "has a kernel log too long to read in time, so its latest records go unseen")
			->severity = SEVERITY_INFO;
}

/* An adapter that is gone, or behind a stuck probe, is known only by the finding's subject. */
static const struct adapter_memory *memory_of(const struct history *history, const struct finding *finding)
{
	if (finding->adapter)
		return history_of_adapter(history, finding->adapter);
	for_each_in(memory, history->adapters, history->adapter_count)
		if (strcmp(memory->key, finding->subject) == 0 ||
		    (snapshot_name_covers(memory->name, finding->subject) &&
		     memory->gone == (finding->code == CODE_ABSENT)))
			return memory;
	return NULL;
}

/* When the fault began. Its cause is looked for in the hour before that, however long the fault lasts. */
static int64_t start_of(const struct history *history, const struct adapter_memory *memory,
			const struct finding *finding)
{
	int64_t start = finding->code == CODE_HUNG ? history->stuck.since : 0;

	for (unsigned i = 0; i < memory->port_count; i++)
		if (finding->code == CODE_ABSENT || (finding->port && finding->port->number == i + 1))
			start = MAX(start, memory->ports[i].samples.last.at);
	return start ? start : history->lifetime.now;
}

static void explain(const struct history *history, struct finding *finding)
{
	const struct adapter_memory *memory = memory_of(history, finding);

	for (enum incident incident = 0; memory && incident < INCIDENT_COUNT; incident++) {
		if (incident_table[incident].explains >> finding->code & 1 &&
		    is_since(&memory->incidents[incident], start_of(history, memory, finding))) {
			text_append(finding->message, sizeof(finding->message), "; the kernel reported %s",
				    incident_table[incident].what);
			return;
		}
	}
}

void incidents_explain(struct judging *judging)
{
	/* A finding that is only information, such as a counter at its ceiling, is given no cause. */
	for_each_finding(finding, judging->verdict)
		if (!finding->fixed || finding->severity > SEVERITY_INFO)
			explain(judging->history, finding);
}
