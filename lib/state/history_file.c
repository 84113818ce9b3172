#include "state/history_file.h"

#include <sys/stat.h>
#include <unistd.h>

#include "util/file.h"
#include "util/paths.h"

#define FILE_NAME "history"
#define DAMAGED_NAME "history.damaged"
#define SPARE_PATH RUN_FOLDER "/" FILE_NAME

#define COUNTER_FIELD(counter, name)                                                                               \
	NUMBER_FIELD(struct sample, counters[counter], name, COUNTER_UNREAD, UINT32_MAX)

static const struct field node_fields[] = { TEXT_FIELD(struct history, node, "name"),
					    TEXT_FIELD(struct history, host, "host"),
					    { 0 } };
static const struct field log_fields[] = {
	FLAG_FIELD(struct history, had_real_adapter, "had_real_adapter"),
	AMOUNT_FIELD(struct history, log.incomplete_before, "incomplete_before"),
	AMOUNT_FIELD(struct history, kernel_log.next, "kernel_next"),
	AMOUNT_FIELD(struct history, kernel_log.read_at, "kernel_read_at"),
	{ 0 },
};
static const struct field providers_fields[] = {
	NUMBER_FIELD(struct history, providers_stamp, "stamp", 0, INT64_MAX), { 0 }
};
static const struct field stuck_fields[] = {
	TEXT_FIELD(struct stuck_read, adapter, "adapter"),
	TEXT_FIELD(struct stuck_read, file, "file"),
	AMOUNT_FIELD(struct stuck_read, since, "since"),
	NUMBER_FIELD(struct stuck_read, pid, "pid", 0, INT32_MAX),
	FLAG_FIELD(struct stuck_read, infiniband, "infiniband"),
	{ 0 },
};

static const struct field adapter_fields[] = {
	TEXT_FIELD(struct adapter_memory, key, "key"),
	TEXT_FIELD(struct adapter_memory, name, "name"),
	TEXT_FIELD(struct adapter_memory, guid, "guid"),
	TEXT_FIELD(struct adapter_memory, board, "board"),
	NUMBER_FIELD(struct adapter_memory, model, "model", 0, UINT32_MAX),
	FLAG_FIELD(struct adapter_memory, is_nvlink, "nvlink"),
	FLAG_FIELD(struct adapter_memory, role_is_certain, "certain"),
	FLAG_FIELD(struct adapter_memory, gone, "gone"),
	TEXT_FIELD(struct adapter_memory, firmware, "firmware"),
	FLAG_FIELD(struct adapter_memory, is_virtual, "virtual"),
	TEXT_FIELD(struct adapter_memory, parent, "parent"),
	NUMBER_FIELD(struct adapter_memory, planes, "planes", 0, (1 << MAX_MEMBERS) - 1),
	FLAG_FIELD(struct adapter_memory, pcie_is_known, "pcie"),
	NUMBER_FIELD(struct adapter_memory, weak_pcie.mts, "pcie_mts", 0, INT32_MAX),
	NUMBER_FIELD(struct adapter_memory, weak_pcie.lanes, "pcie_lanes", 0, UINT8_MAX),
	TEXT_FIELD(struct adapter_memory, acs_port, "acs"),
	AMOUNT_FIELD(struct adapter_memory, aer_at, "aer_at"),
	NUMBER_FIELD(struct adapter_memory, aer_functions, "aer_functions", 0, UINT8_MAX),
	AMOUNT_FIELD(struct adapter_memory, aer[0], "uncorrected"),
	AMOUNT_FIELD(struct adapter_memory, aer[1], "uncorrected_above"),
	AMOUNT_FIELD(struct adapter_memory, aer[2], "corrected"),
	AMOUNT_FIELD(struct adapter_memory, aer[3], "corrected_above"),
	{ 0 },
};

struct incident_line {
	char what[LABEL_SIZE];
	struct incident_memory memory;
};

static const struct field incident_fields[] = {
	TEXT_FIELD(struct incident_line, what, "what"),
	AMOUNT_FIELD(struct incident_line, memory.total, "total"),
	AMOUNT_FIELD(struct incident_line, memory.recent, "recent"),
	AMOUNT_FIELD(struct incident_line, memory.at, "at"),
	{ 0 },
};

struct port_line {
	unsigned number;
	struct port_memory port;
};

static const struct field port_fields[] = {
	NUMBER_FIELD(struct port_line, number, "number", 0, REMEMBERED_PORTS),
	NUMBER_FIELD(struct port_line, port.layer, "layer", LAYER_UNREAD, LAYER_OTHER),
	FLAG_FIELD(struct port_line, port.was_active, "was_active"),
	FLAG_FIELD(struct port_line, port.is_down, "down"),
	FLAG_FIELD(struct port_line, port.retired, "retired"),
	AMOUNT_FIELD(struct port_line, port.best_mbps, "best_mbps"),
	AMOUNT_FIELD(struct port_line, port.best_at, "best_at"),
	AMOUNT_FIELD(struct port_line, port.retries[RETRY_EXHAUSTED], "retries"),
	AMOUNT_FIELD(struct port_line, port.retries_at, "retries_at"),
	TEXT_FIELD(struct port_line, port.netdev, "netdev"),
	AMOUNT_FIELD(struct port_line, port.retries[RETRY_TIMEOUTS], "timeouts"),
	AMOUNT_FIELD(struct port_line, port.retries[RETRY_RETRANSMITS], "retransmits"),
	AMOUNT_FIELD(struct port_line, port.mbps, "mbps"),
	FLAG_FIELD(struct port_line, port.lost_address, "lost_address"),
	FLAG_FIELD(struct port_line, port.had_lease, "had_lease"),
	TEXT_FIELD(struct port_line, port.ipoib, "ipoib"),
	AMOUNT_FIELD(struct port_line, port.active_at, "active_at"),
	{ 0 },
};

static const struct field sample_fields[] = {
	AMOUNT_FIELD(struct sample, at, "at"),	   COUNTER_FIELD(COUNTER_LINK_DOWNED, "downed"),
	COUNTER_FIELD(COUNTER_SYMBOL, "symbol"),   COUNTER_FIELD(COUNTER_INTEGRITY, "integrity"),
	COUNTER_FIELD(COUNTER_OVERRUN, "overrun"), COUNTER_FIELD(COUNTER_RECOVERY, "recovery"),
	COUNTER_FIELD(COUNTER_RECEIVE, "rcv"),	   { 0 },
};

static const struct field switch_fields[] = {
	TEXT_FIELD(struct remote_port, name, "name"),
	NUMBER_FIELD(struct remote_port, port, "port", 0, UINT8_MAX),
	NUMBER_FIELD(struct remote_port, hosts, "hosts", 0, UINT8_MAX),
	{ 0 },
};

static const struct field link_fields[] = {
	NUMBER_FIELD(struct link_memory, enabled_lanes, "enabled_lanes", 0, UINT8_MAX),
	AMOUNT_FIELD(struct link_memory, sm_silent_at, "sm_silent_at"),
	NUMBER_FIELD(struct link_memory, sm_lid, "sm_lid", 0, UINT16_MAX),
	{ 0 },
};

#define JOB_FIELD(i) NUMBER_FIELD(struct logged_event, event.jobs[i], "job" #i, 0, UINT32_MAX)

static const struct field event_fields[] = {
	NUMBER_FIELD(struct logged_event, event.kind, "kind", 0, EVENT_KIND_COUNT - 1),
	NUMBER_FIELD(struct logged_event, event.cause, "cause", 0, CAUSE_COUNT - 1),
	TEXT_FIELD(struct logged_event, event.port, "port"),
	NUMBER_FIELD(struct logged_event, event.count, "count", 0, UINT32_MAX),
	AMOUNT_FIELD(struct logged_event, event.after, "after"),
	AMOUNT_FIELD(struct logged_event, event.before, "before"),
	TEXT_FIELD(struct logged_event, event.remote.name, "switch"),
	NUMBER_FIELD(struct logged_event, event.remote.port, "switch_port", 0, UINT8_MAX),
	NUMBER_FIELD(struct logged_event, event.remote.hosts, "switch_hosts", 0, UINT8_MAX),
	TEXT_FIELD(struct logged_event, event.detail, "detail"),
	JOB_FIELD(0),
	JOB_FIELD(1),
	JOB_FIELD(2),
	JOB_FIELD(3),
	TEXT_FIELD(struct logged_event, adapter, "key"),
	NUMBER_FIELD(struct logged_event, port, "number", 0, REMEMBERED_PORTS),
	AMOUNT_FIELD(struct logged_event, since, "loss_after"),
	AMOUNT_FIELD(struct logged_event, found, "found"),
	NUMBER_FIELD(struct logged_event, flaps, "flaps", 0, UINT32_MAX),
	NUMBER_FIELD(struct logged_event, discounted, "excused", 0, UINT32_MAX),
	FLAG_FIELD(struct logged_event, is_unreviewed, "unreviewed"),
	FLAG_FIELD(struct logged_event, is_new, "new"),
	TEXT_FIELD(struct logged_event, jobs, "untold"),
	{ 0 },
};

static const struct field drain_fields[] = {
	TEXT_FIELD(struct drain_memory, node, "node"),
	NUMBER_FIELD(struct drain_memory, owner, "owner", OWNER_NONE, OWNER_UNKNOWN),
	NUMBER_FIELD(struct drain_memory, why_in_service, "withheld", IN_SERVICE_NONE, IN_SERVICE_COUNT - 1),
	NUMBER_FIELD(struct drain_memory, reason, "reason", 0, UINT32_MAX),
	FLAG_FIELD(struct drain_memory, was_clean, "was_clean"),
	AMOUNT_FIELD(struct drain_memory, failing_since, "failing_since"),
	AMOUNT_FIELD(struct drain_memory, clean_since, "clean_since"),
	AMOUNT_FIELD(struct drain_memory, drains[0], "last"),
	AMOUNT_FIELD(struct drain_memory, drains[1], "second_last"),
	AMOUNT_FIELD(struct drain_memory, wait_until, "wait_until"),
	NUMBER_FIELD(struct drain_memory, cap_share, "cap_share", 0, UINT32_MAX),
	NUMBER_FIELD(struct drain_memory, cap_least, "cap_least", 0, UINT32_MAX),
	FLAG_FIELD(struct drain_memory, must_recount, "recount"),
	FLAG_FIELD(struct drain_memory, is_unconfirmed, "unconfirmed"),
	NUMBER_FIELD(struct drain_memory, published, "published", 0, UINT32_MAX),
	NUMBER_FIELD(struct drain_memory, stamp, "stamp", 0, UINT32_MAX),
	AMOUNT_FIELD(struct drain_memory, compared_at, "compared_at"),
	AMOUNT_FIELD(struct drain_memory, watched_until, "watched_until"),
	FLAG_FIELD(struct drain_memory, has_rebooted, "rebooted"),
	{ 0 },
};

/* The code is stored by its name, as its number differs between releases. */
struct episode_line {
	char code[LABEL_SIZE];
	struct episode episode;
};

static const struct field episode_fields[] = {
	TEXT_FIELD(struct episode_line, code, "code"),
	NUMBER_FIELD(struct episode_line, episode.kind, "kind", 0, EPISODE_KIND_COUNT - 1),
	AMOUNT_FIELD(struct episode_line, episode.from, "from"),
	AMOUNT_FIELD(struct episode_line, episode.until, "until"),
	NUMBER_FIELD(struct episode_line, episode.why_in_service, "why", 0, IN_SERVICE_COUNT - 1),
	FLAG_FIELD(struct episode_line, episode.waits_for_admin, "by_hand"),
	NUMBER_FIELD(struct episode_line, episode.end, "end", 0, END_COUNT - 1),
	NUMBER_FIELD(struct episode_line, episode.repeats, "repeats", 0, UINT32_MAX),
	TEXT_FIELD(struct episode_line, episode.finding.subject, "port"),
	TEXT_FIELD(struct episode_line, episode.finding.message, "message"),
	TEXT_FIELD(struct episode_line, episode.finding.remote.name, "switch"),
	NUMBER_FIELD(struct episode_line, episode.finding.remote.port, "switch_port", 0, UINT8_MAX),
	TEXT_FIELD(struct episode_line, episode.finding.pci, "pci"),
	TEXT_FIELD(struct episode_line, episode.finding.firmware, "firmware"),
	{ 0 },
};

static void write_samples(FILE *out, const char *last_tag, const char *tag, const struct samples *samples)
{
	if (samples->last.at)
		format_write(out, last_tag, sample_fields, &samples->last);
	for_each_in(sample, samples->items, samples->count)
		format_write(out, tag, sample_fields, sample);
}

static void write_port(FILE *out, unsigned number, const struct port_memory *port)
{
	format_write(out, "port", port_fields, &(struct port_line){ number, *port });
	write_samples(out, "last", "sample", &port->samples);
	if (port->remote.port)
		format_write(out, "switch", switch_fields, &port->remote);
	if (port->link.enabled_lanes || port->link.sm_silent_at)
		format_write(out, "link", link_fields, &port->link);
	write_samples(out, "switch-last", "switch-sample", &port->link.samples);
}

static void write_incidents(FILE *out, const struct adapter_memory *adapter)
{
	for (int incident = 0; incident < INCIDENT_COUNT; incident++) {
		struct incident_line line = { .memory = adapter->incidents[incident] };

		if (line.memory.total && text_copy(line.what, sizeof(line.what), incident_table[incident].name))
			format_write(out, "incident", incident_fields, &line);
	}
}

static void write_drain(FILE *out, const struct drain_memory *memory)
{
	format_write(out, "drain", drain_fields, memory);
	for_each_in(episode, memory->episodes.items, memory->episodes.count) {
		struct episode_line line = { .episode = *episode };

		text_copy(line.code, sizeof(line.code), code_table[episode->finding.code].name);
		format_write(out, "episode", episode_fields, &line);
	}
}

static void write_history(const void *object, FILE *out)
{
	const struct history *history = object;

	format_write(out, "node", node_fields, history);
	format_write(out, "clock", format_lifetime_fields, &history->lifetime);
	if (history->stuck.adapter[0])
		format_write(out, "stuck", stuck_fields, &history->stuck);
	if (history->providers_stamp)
		format_write(out, "providers", providers_fields, history);
	for_each_in(adapter, history->adapters, history->adapter_count) {
		format_write(out, "adapter", adapter_fields, adapter);
		write_incidents(out, adapter);
		for (unsigned port = 0; port < adapter->port_count; port++)
			if (adapter->ports[port].layer != LAYER_UNREAD)
				write_port(out, port + 1, &adapter->ports[port]);
	}
	format_write(out, "log", log_fields, history);
	for_each_logged(logged, &history->log)
		format_write(out, "event", event_fields, logged);
	for_each_in(node, history->nodes, history->node_count)
		write_drain(out, node);
}

static void read_sample(struct line *line, const char *last_tag, const char *tag, struct samples *samples)
{
	format_read(line, last_tag, sample_fields, &samples->last);
	if (samples->count < REMEMBERED_SAMPLES)
		samples->count += format_read(line, tag, sample_fields, &samples->items[samples->count]);
}

static void read_port_detail(struct line *line, struct port_memory *port)
{
	read_sample(line, "last", "sample", &port->samples);
	format_read(line, "switch", switch_fields, &port->remote);
	format_read(line, "link", link_fields, &port->link);
	read_sample(line, "switch-last", "switch-sample", &port->link.samples);
}

/* `added` is the item that has been added for this line, or NULL if there was no room. */
static void read_item(struct line *line, const struct field *fields, void *added)
{
	if (added)
		format_read(line, line->tag, fields, added);
	line->bad |= !added;
}

static void read_incident(struct line *line, struct adapter_memory *adapter)
{
	struct incident_line read = { 0 };

	format_read(line, "incident", incident_fields, &read);
	if (adapter && incident_find(read.what) >= 0)
		adapter->incidents[incident_find(read.what)] = read.memory;
}

static void read_port(struct line *line, struct adapter_memory *adapter)
{
	struct port_line read = { 0 };

	format_read(line, "port", port_fields, &read);
	struct port_memory *port = adapter ? history_reach_port(adapter, read.number) : NULL;

	if (port)
		*port = read.port;
	line->bad |= !port;
}

/* An episode belongs to the last "drain" line before it. One with a code of a later release is left out. */
static void read_episode(struct line *line, struct history *history)
{
	struct episode_line read = { .episode.finding.severity = SEVERITY_FAIL };

	format_read(line, "episode", episode_fields, &read);
	if (history->node_count == 0 || code_find(read.code) < 0)
		return;
	read.episode.finding.code = code_find(read.code);
	episodes_add(&history->nodes[history->node_count - 1].episodes, &read.episode);
}

/* A line about a port belongs to the last "port" line before it, and that to the last "adapter" line. */
static void read_line(void *object, struct line *line)
{
	struct history *history = object;
	struct event_log *log = &history->log;
	struct adapter_memory *adapter =
		history->adapter_count ? &history->adapters[history->adapter_count - 1] : NULL;

	format_read(line, "node", node_fields, history);
	format_read(line, "clock", format_lifetime_fields, &history->lifetime);
	format_read(line, "stuck", stuck_fields, &history->stuck);
	format_read(line, "providers", providers_fields, history);
	format_read(line, "log", log_fields, history);
	if (strcmp(line->tag, "event") == 0)
		read_item(line, event_fields,
			  log->count < 2 * LOGGED_EVENTS ? ARRAY_ADD(log->events, log->count) : NULL);
	else if (strcmp(line->tag, "drain") == 0)
		read_item(line, drain_fields,
			  history->node_count < REMEMBERED_NODES ? ARRAY_ADD(history->nodes, history->node_count)
								 : NULL);
	else if (strcmp(line->tag, "episode") == 0)
		read_episode(line, history);
	else if (strcmp(line->tag, "loss") == 0)
		history_upgrade_loss(line, adapter, history);
	else if (strcmp(line->tag, "adapter") == 0)
		read_item(line, adapter_fields, history_add(history));
	else if (strcmp(line->tag, "incident") == 0)
		read_incident(line, adapter);
	else if (strcmp(line->tag, "port") == 0)
		read_port(line, adapter);
	else if (adapter && adapter->port_count)
		read_port_detail(line, &adapter->ports[adapter->port_count - 1]);
}

const struct format history_file_format = { "history", 16 << 20, true, write_history, read_line };

static bool has_spare(const char *folder)
{
	return strcmp(folder, STATE_FOLDER) == 0;
}

static enum load load_copy(const char *path, struct history *history, struct error *error)
{
	history_clear(history);
	enum load load = format_load(&history_file_format, path, history, error);

	if (load != LOAD_OK)
		history_clear(history);
	return load;
}

enum load history_file_load(const char *folder, struct history *history, struct error *error)
{
	enum load load = load_copy(file_path(folder, FILE_NAME).text, history, error);

	/* If the copy cannot be loaded, there is no history, and the next save replaces it. */
	if (has_spare(folder) && access(SPARE_PATH, F_OK) == 0)
		return load_copy(SPARE_PATH, history, IGNORED) == LOAD_OK && load == LOAD_MISSING ? LOAD_OK : load;
	if (load <= LOAD_DAMAGED && history->node_count == 0)
		history_upgrade(folder, history);
	return load;
}

uint32_t history_file_version(const char *folder)
{
	struct stat status = { 0 };

	if (!has_spare(folder) || stat(SPARE_PATH, &status) < 0)
		stat(file_path(folder, FILE_NAME).text, &status);
	int64_t figures[] = { (int64_t)status.st_ino, status.st_size, status.st_mtim.tv_sec,
			      status.st_mtim.tv_nsec };

	return text_hash(HASH_START, figures, sizeof(figures));
}

int history_file_save(const char *folder, const struct history *history, struct error *error)
{
	if (format_save(&history_file_format, file_path(folder, FILE_NAME).text, history, error) < 0)
		return -1;
	if (has_spare(folder))
		unlink(SPARE_PATH);
	if (history->is_upgraded)
		history_upgrade_finish(folder);
	return 0;
}

int history_file_save_spare(const char *folder, const struct history *history, struct error *error)
{
	return has_spare(folder) ? format_save(&history_file_format, SPARE_PATH, history, error) : -1;
}

void history_file_set_aside(const char *folder, struct error *error)
{
	if (rename(file_path(folder, FILE_NAME).text, file_path(folder, DAMAGED_NAME).text) == 0)
		text_append(error->text, sizeof(error->text), "; it was set aside as " DAMAGED_NAME);
}
