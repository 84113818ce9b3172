/* The rules on what the kernel tells of adapters: driver, pcie for errors, acs, and the likely cause of others. */
#include <inttypes.h>
#include <string.h>

#include "rules/judging.h"
#include "util/macros.h"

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

void incidents_remember_pcie(struct adapter_memory *memory, const struct adapter *adapter, int64_t now)
{
	/* After more than an hour without a look, a rise is taken to be as old as it may be. */
	int64_t at = now - memory->aer_at > INCIDENT_LIFE ? memory->aer_at : now;
	bool is_comparable = memory->aer_functions == adapter->aer_functions;

	if (adapter->acs_is_known)
		text_copy(memory->acs_port, sizeof(memory->acs_port), adapter->acs_port);
	for (int i = 0; i < AER_COUNT; i++) {
		if (!adapter->aer[i])
			continue;
		if (memory->aer[i] && is_comparable)
			add(&memory->incidents[FIRST_AER_INCIDENT + i], adapter->aer[i] - memory->aer[i], at);
		memory->aer[i] = adapter->aer[i];
		memory->aer_at = now;
		memory->aer_functions = adapter->aer_functions;
	}
}

/* The log's clock drifts, but a record that is new was written after the last look. */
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

void incidents_remember_log(struct history *history, const struct kernel_log *log)
{
	for_each_in(logged, log->entries, log->count)
		remember_logged(history, logged);
	if (log->next && log->next >= history->kernel_log.next) {
		history->kernel_log.next = log->next;
		if (!log->is_cut_short)
			history->kernel_log.read_at = history->lifetime.now;
	}
}

/* The first recent incident that is a finding of that code, or INCIDENT_COUNT. */
static enum incident first_of(const struct judging *judging, const struct adapter_memory *memory, enum code code)
{
	enum incident incident = 0;

	while (incident < INCIDENT_COUNT &&
	       (incident_table[incident].code != code ||
		!is_since(&memory->incidents[incident], judging->history->lifetime.now)))
		incident++;
	return incident;
}

static void judge_adapter(struct judging *judging, const struct adapter *adapter,
			  const struct adapter_memory *memory)
{
	enum incident logged = first_of(judging, memory, CODE_DRIVER),
		      counted = first_of(judging, memory, CODE_PCIE);

	if (logged < INCIDENT_COUNT)
		judging_adapter(judging, CODE_DRIVER, adapter,
				"had %s in the past hour, by the kernel's log; expected no such record",
				incident_table[logged].what);

	/* An error that was corrected has cost no data, so Fail= does not drain for it. */
	if (counted < INCIDENT_COUNT)
		judging_adapter(judging, CODE_PCIE, adapter, "has had %s (AER counted %" PRId64 "), expected none",
				incident_table[counted].what, memory->incidents[counted].recent)
			->fixed = counted >= INCIDENT_CORRECTED;
	if (memory->acs_port[0])
		judging_adapter(judging, CODE_ACS, adapter,
				"reaches its GPU through the CPU, as ACS redirects at %s; expected a direct path",
				memory->acs_port);
}

void incidents_judge(struct judging *judging)
{
	for_each_adapter(adapter, judging->snapshot) {
		const struct adapter_memory *memory = history_of_adapter(judging->history, adapter);

		if (memory && history_was_in_use(memory))
			judge_adapter(judging, adapter, memory);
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

/* A fault that lasts keeps the cause that it began with. */
static int64_t start_of(const struct history *history, const struct adapter_memory *memory,
			const struct finding *finding)
{
	int64_t start = finding->code == CODE_HUNG ? history->stuck.since : 0;

	for (unsigned i = 0; i < memory->port_count; i++)
		if (finding->code == CODE_ABSENT || (finding->port && finding->port->number == i + 1))
			start = MAX(start, memory->ports[i].last.at);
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
	/* An aside, such as a counter at its ceiling, is no fault to have a cause. */
	for_each_in(finding, judging->verdict->findings, judging->verdict->finding_count)
		if (!finding->fixed || finding->severity > SEVERITY_INFO)
			explain(judging->history, finding);
}
