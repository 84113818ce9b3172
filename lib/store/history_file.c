#include "store/history_file.h"

#include <inttypes.h>
#include <string.h>

#include "util/file.h"

#define FILE_NAME "history"
#define DAMAGED_NAME "history.damaged"

/* A line about a port belongs to the last "port" line before it, and that to the last "adapter" line. */
static struct port_memory *last_port(const struct history *history)
{
	const struct adapter_memory *adapter =
		history->adapter_count ? &history->adapters[history->adapter_count - 1] : NULL;

	return adapter && adapter->port_count ? &adapter->ports[adapter->port_count - 1] : NULL;
}

static void write_sample(FILE *out, const char *tag, const struct sample *sample)
{
	fprintf(out, "%s\t%" PRId64, tag, sample->at);
	for (int counter = 0; counter < COUNTER_COUNT; counter++)
		fprintf(out, "\t%" PRId64, sample->counters[counter]);
	fputc('\n', out);
}

static void read_sample(struct fields *fields, struct sample *sample)
{
	sample->at = format_amount(fields);
	for (int counter = 0; counter < COUNTER_COUNT; counter++)
		sample->counters[counter] = format_number(fields, COUNTER_UNREAD, UINT32_MAX);
}

static void write_fabric(FILE *out, const struct port_memory *port)
{
	const struct link_memory *link = &port->link;

	if (port->remote.port)
		fprintf(out, "switch\t%s\t%u\n", port->remote.name, port->remote.port);
	if (link->enabled_lanes || link->sm_silent_at)
		fprintf(out, "link\t%u\t%" PRId64 "\t%u\n", link->enabled_lanes, link->sm_silent_at, link->sm_lid);
	if (link->last.at)
		write_sample(out, "switch-last", &link->last);
	for (unsigned i = 0; i < link->sample_count; i++)
		write_sample(out, "switch-sample", &link->samples[i]);
}

static void read_fabric(const char *tag, struct fields *fields, struct port_memory *port)
{
	struct link_memory *link = &port->link;

	if (strcmp(tag, "switch") == 0) {
		format_text(fields, port->remote.name, sizeof(port->remote.name));
		port->remote.port = (unsigned)format_number(fields, 1, UINT8_MAX);
	} else if (strcmp(tag, "link") == 0) {
		link->enabled_lanes = (unsigned)format_number(fields, 0, UINT8_MAX);
		link->sm_silent_at = format_amount(fields);
		link->sm_lid = (unsigned)format_number(fields, 0, UINT16_MAX);
	} else if (strcmp(tag, "switch-last") == 0) {
		read_sample(fields, &link->last);
	} else if (strcmp(tag, "switch-sample") == 0 && link->sample_count < REMEMBERED_SAMPLES) {
		read_sample(fields, &link->samples[link->sample_count++]);
	} else {
		fields->bad = true;
	}
}

static void write_port(FILE *out, unsigned number, const struct port_memory *port)
{
	fprintf(out, "port\t%u\t%d\t%d\t%d\t%d\t%" PRId64 "\t%" PRId64 "\n", number, port->layer, port->was_active,
		port->is_down, port->retired, port->best_mbps, port->best_at);
	if (port->last.at)
		write_sample(out, "last", &port->last);
	for (unsigned i = 0; i < port->loss_count; i++)
		fprintf(out, "loss\t%" PRId64 "\t%" PRId64 "\n", port->losses[i].after, port->losses[i].count);
	for (unsigned i = 0; i < port->sample_count; i++)
		write_sample(out, "sample", &port->samples[i]);
	write_fabric(out, port);
}

static void read_port(struct fields *fields, struct adapter_memory *adapter)
{
	struct port_memory *port =
		history_reach_port(adapter, (unsigned)format_number(fields, 1, REMEMBERED_PORTS));

	if (!port) {
		fields->bad = true;
		return;
	}
	port->layer = (enum layer)format_number(fields, LAYER_INFINIBAND, LAYER_OTHER);
	port->was_active = format_flag(fields);
	port->is_down = format_flag(fields);
	port->retired = format_flag(fields);
	port->best_mbps = format_amount(fields);
	port->best_at = format_amount(fields);
}

static void read_port_detail(const char *tag, struct fields *fields, struct port_memory *port)
{
	if (strcmp(tag, "last") == 0) {
		read_sample(fields, &port->last);
	} else if (strcmp(tag, "sample") == 0 && port->sample_count < REMEMBERED_SAMPLES) {
		read_sample(fields, &port->samples[port->sample_count++]);
	} else if (strcmp(tag, "loss") == 0 && port->loss_count < REMEMBERED_LOSSES) {
		port->losses[port->loss_count].after = format_amount(fields);
		port->losses[port->loss_count++].count = format_amount(fields);
	} else {
		read_fabric(tag, fields, port);
	}
}

static void write_adapter(FILE *out, const struct adapter_memory *adapter)
{
	fprintf(out, "adapter\t%s\t%s\t%s\t%s\t%" PRIu32 "\t%d\t%d\t%d\n", adapter->key, adapter->name,
		adapter->guid, adapter->board, adapter->model, adapter->is_nvlink, adapter->role_is_certain,
		adapter->gone);
	for (unsigned i = 0; i < adapter->port_count; i++)
		if (adapter->ports[i].layer != LAYER_UNREAD)
			write_port(out, i + 1, &adapter->ports[i]);
}

static void read_adapter(struct fields *fields, struct adapter_memory *adapter)
{
	if (!adapter) {
		fields->bad = true;
		return;
	}
	format_text(fields, adapter->key, sizeof(adapter->key));
	format_text(fields, adapter->name, sizeof(adapter->name));
	format_text(fields, adapter->guid, sizeof(adapter->guid));
	format_text(fields, adapter->board, sizeof(adapter->board));
	adapter->model = (uint32_t)format_number(fields, 0, UINT32_MAX);
	adapter->is_nvlink = format_flag(fields);
	adapter->role_is_certain = format_flag(fields);
	adapter->gone = format_flag(fields);
}

static void read_stuck(struct fields *fields, struct stuck_read *stuck)
{
	format_text(fields, stuck->adapter, sizeof(stuck->adapter));
	format_text(fields, stuck->file, sizeof(stuck->file));
	stuck->since = format_amount(fields);
	stuck->pid = (int)format_number(fields, 0, INT32_MAX);
	stuck->infiniband = format_flag(fields);
}

static void write_history(const void *object, FILE *out)
{
	const struct history *history = object;
	const struct stuck_read *stuck = &history->stuck;

	format_write_lifetime(out, &history->lifetime);
	if (stuck->adapter[0])
		fprintf(out, "stuck\t%s\t%s\t%" PRId64 "\t%d\t%d\n", stuck->adapter, stuck->file, stuck->since,
			stuck->pid, stuck->infiniband);
	if (history->providers_stamp)
		fprintf(out, "providers\t%" PRId64 "\n", history->providers_stamp);
	for (unsigned i = 0; i < history->adapter_count; i++)
		write_adapter(out, &history->adapters[i]);
}

static void read_line(void *object, const char *tag, struct fields *fields)
{
	struct history *history = object;
	struct port_memory *port = last_port(history);

	if (strcmp(tag, "clock") == 0)
		format_read_lifetime(fields, &history->lifetime);
	else if (strcmp(tag, "stuck") == 0)
		read_stuck(fields, &history->stuck);
	else if (strcmp(tag, "providers") == 0)
		history->providers_stamp = format_number(fields, 0, INT64_MAX);
	else if (strcmp(tag, "adapter") == 0)
		read_adapter(fields, history_add(history));
	else if (strcmp(tag, "port") == 0 && history->adapter_count > 0)
		read_port(fields, &history->adapters[history->adapter_count - 1]);
	else if (port)
		read_port_detail(tag, fields, port);
	else
		fields->bad = true;
}

const struct format history_file_format = { "history", 1, 16 << 20, write_history, read_line };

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
