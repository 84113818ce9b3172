#include "store/history_file.h"

#include <string.h>

#include "util/file.h"

#define FILE_NAME "history"
#define DAMAGED_NAME "history.damaged"

#define COUNTER_FIELD(counter, name)                                                                               \
	NUMBER_FIELD(struct sample, counters[counter], name, COUNTER_UNREAD, UINT32_MAX)

static const struct field node_fields[] = { TEXT_FIELD(struct history, node, "name"),
					    TEXT_FIELD(struct history, host, "host"),
					    { 0 } };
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
	AMOUNT_FIELD(struct port_line, port.retries, "retries"),
	AMOUNT_FIELD(struct port_line, port.retries_at, "retries_at"),
	TEXT_FIELD(struct port_line, port.netdev, "netdev"),
	{ 0 },
};

static const struct field sample_fields[] = {
	AMOUNT_FIELD(struct sample, at, "at"),	   COUNTER_FIELD(COUNTER_LINK_DOWNED, "downed"),
	COUNTER_FIELD(COUNTER_SYMBOL, "symbol"),   COUNTER_FIELD(COUNTER_INTEGRITY, "integrity"),
	COUNTER_FIELD(COUNTER_OVERRUN, "overrun"), COUNTER_FIELD(COUNTER_RECOVERY, "recovery"),
	COUNTER_FIELD(COUNTER_RECEIVE, "rcv"),	   { 0 },
};

static const struct field loss_fields[] = {
	AMOUNT_FIELD(struct loss, after, "after"),
	AMOUNT_FIELD(struct loss, count, "count"),
	AMOUNT_FIELD(struct loss, excused, "excused"),
	{ 0 },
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

static void write_port(FILE *out, unsigned number, const struct port_memory *port)
{
	const struct link_memory *link = &port->link;

	format_write(out, "port", port_fields, &(struct port_line){ number, *port });
	if (port->last.at)
		format_write(out, "last", sample_fields, &port->last);
	for (unsigned i = 0; i < port->loss_count; i++)
		format_write(out, "loss", loss_fields, &port->losses[i]);
	for (unsigned i = 0; i < port->sample_count; i++)
		format_write(out, "sample", sample_fields, &port->samples[i]);
	if (port->remote.port)
		format_write(out, "switch", switch_fields, &port->remote);
	if (link->enabled_lanes || link->sm_silent_at)
		format_write(out, "link", link_fields, link);
	if (link->last.at)
		format_write(out, "switch-last", sample_fields, &link->last);
	for (unsigned i = 0; i < link->sample_count; i++)
		format_write(out, "switch-sample", sample_fields, &link->samples[i]);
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
	for (unsigned i = 0; i < history->adapter_count; i++) {
		const struct adapter_memory *adapter = &history->adapters[i];

		format_write(out, "adapter", adapter_fields, adapter);
		for (unsigned port = 0; port < adapter->port_count; port++)
			if (adapter->ports[port].layer != LAYER_UNREAD)
				write_port(out, port + 1, &adapter->ports[port]);
	}
}

static void read_port_detail(struct line *line, struct port_memory *port)
{
	struct link_memory *link = &port->link;

	format_read(line, "last", sample_fields, &port->last);
	format_read(line, "switch", switch_fields, &port->remote);
	format_read(line, "link", link_fields, link);
	format_read(line, "switch-last", sample_fields, &link->last);
	if (port->loss_count < REMEMBERED_LOSSES)
		port->loss_count += format_read(line, "loss", loss_fields, &port->losses[port->loss_count]);
	if (port->sample_count < REMEMBERED_SAMPLES)
		port->sample_count +=
			format_read(line, "sample", sample_fields, &port->samples[port->sample_count]);
	if (link->sample_count < REMEMBERED_SAMPLES)
		link->sample_count +=
			format_read(line, "switch-sample", sample_fields, &link->samples[link->sample_count]);
}

static void read_adapter(struct line *line, struct adapter_memory *adapter)
{
	if (adapter)
		format_read(line, "adapter", adapter_fields, adapter);
	line->bad |= !adapter;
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

/* A line about a port belongs to the last "port" line before it, and that to the last "adapter" line. */
static void read_line(void *object, struct line *line)
{
	struct history *history = object;
	struct adapter_memory *adapter =
		history->adapter_count ? &history->adapters[history->adapter_count - 1] : NULL;

	format_read(line, "node", node_fields, history);
	format_read(line, "clock", format_lifetime_fields, &history->lifetime);
	format_read(line, "stuck", stuck_fields, &history->stuck);
	format_read(line, "providers", providers_fields, history);
	if (strcmp(line->tag, "adapter") == 0)
		read_adapter(line, history_add(history));
	else if (strcmp(line->tag, "port") == 0)
		read_port(line, adapter);
	else if (adapter && adapter->port_count)
		read_port_detail(line, &adapter->ports[adapter->port_count - 1]);
}

const struct format history_file_format = { "history", 16 << 20, true, write_history, read_line };

enum load history_file_load(const char *folder, struct history *history, struct error *error)
{
	history_clear(history);
	enum load load = format_load(&history_file_format, file_path(folder, FILE_NAME).text, history, error);
	if (load != LOAD_OK)
		history_clear(history);
	return load;
}

int history_file_save(const char *folder, const struct history *history, struct error *error)
{
	return format_save(&history_file_format, file_path(folder, FILE_NAME).text, history, error);
}

void history_file_set_aside(const char *folder, struct error *error)
{
	if (rename(file_path(folder, FILE_NAME).text, file_path(folder, DAMAGED_NAME).text) == 0)
		text_append(error->text, sizeof(error->text), "; it was set aside as " DAMAGED_NAME);
}
