#include "state/history_upgrade.h"

#include <glob.h>
#include <unistd.h>

#include "state/history_file.h"
#include "util/file.h"
#include "util/macros.h"
#include "util/paths.h"

static const struct field loss_fields[] = {
	AMOUNT_FIELD(struct logged_event, since, "after"),
	NUMBER_FIELD(struct logged_event, flaps, "count", 0, UINT32_MAX),
	NUMBER_FIELD(struct logged_event, excused, "excused", 0, UINT32_MAX),
	{ 0 },
};

struct ledger {
	struct drain_memory memory;
	struct lifetime lifetime;
	int64_t third_drain;
	uint32_t for_a_loss[2];
};

static const struct field node_fields[] = { TEXT_FIELD(struct ledger, memory.node, "name"), { 0 } };
static const struct field hold_fields[] = {
	NUMBER_FIELD(struct ledger, memory.owner, "owner", OWNER_NONE, OWNER_UNKNOWN),
	FLAG_FIELD(struct ledger, memory.was_clean, "was_clean"),
	AMOUNT_FIELD(struct ledger, memory.failing_since, "failing_since"),
	AMOUNT_FIELD(struct ledger, memory.clean_since, "clean_since"),
	NUMBER_FIELD(struct ledger, memory.withheld, "withheld", IN_SERVICE_NONE, IN_SERVICE_COUNT - 1),
	{ 0 },
};
static const struct field drains_fields[] = {
	AMOUNT_FIELD(struct ledger, memory.drains[0], "last"),
	AMOUNT_FIELD(struct ledger, memory.drains[1], "second_last"),
	AMOUNT_FIELD(struct ledger, third_drain, "third_last"),
	NUMBER_FIELD(struct ledger, for_a_loss[0], "last_loss", 0, UINT32_MAX),
	NUMBER_FIELD(struct ledger, for_a_loss[1], "second_last_loss", 0, UINT32_MAX),
	{ 0 },
};

void history_upgrade_loss(struct line *line, struct history *history)
{
	const struct adapter_memory *adapter =
		history->adapter_count ? &history->adapters[history->adapter_count - 1] : NULL;
	struct logged_event loss = { 0 };

	format_read(line, "loss", loss_fields, &loss);
	if (!adapter || !adapter->port_count)
		return;
	loss.port = adapter->port_count;
	loss.found = history->lifetime.now;
	loss.event.count = loss.flaps;
	loss.event.remote = adapter->ports[loss.port - 1].remote;
	text_copy(loss.adapter, sizeof(loss.adapter), adapter->key);
	text_format(loss.event.port, sizeof(loss.event.port), "%s:%u", adapter->name, loss.port);
	event_log_add(&history->log, &loss);
}

/* Its "log" and "event" lines are those that the history has now. */
static void read_events_line(void *events, struct line *line)
{
	history_file_format.read(events, line);
}

/* Gives an event its port, and the flaps that the port's own loss of the same date has. */
static void join(struct logged_event *event, struct history *history)
{
	event->found = event->since;
	for_each_in(adapter, history->adapters, history->adapter_count) {
		const char *number = text_after(event->event.port, adapter->name);

		if (number && *number == ':' && (event->port = text_id(number + 1) % (REMEMBERED_PORTS + 1)))
			text_copy(event->adapter, sizeof(event->adapter), adapter->key);
	}
	for_each_logged(loss, &history->log) {
		if (event->event.kind != EVENT_LOSS || loss->since != event->since ||
		    !event_log_is_on(loss, event->adapter, event->port))
			continue;
		int64_t taken = MIN(loss->flaps, event->event.count - event->flaps),
			excused = MIN(loss->excused, taken);

		event->flaps += taken;
		event->excused = MAX(event->excused, excused);
		loss->event.count = loss->flaps -= taken;
		loss->excused -= excused;
	}
}

static void take_events(const char *folder, struct history *history)
{
	const struct format format = { "events", 1 << 20, false, NULL, read_events_line };
	struct history old = { 0 };
	struct error ignored;

	if (format_load(&format, file_path(folder, "events").text, &old, &ignored) == LOAD_OK) {
		struct event_log losses = history->log;

		for_each_logged(event, &old.log)
			join(event, history);
		for_each_logged(loss, &losses)
			if (loss->flaps > 0)
				event_log_add(&old.log, loss);
		history->log = old.log;
		history->is_upgraded = true;
		old.log = losses;
	}
	history_clear(&old);
}

static void read_ledger_line(void *object, struct line *line)
{
	struct ledger *ledger = object;

	format_read(line, "node", node_fields, ledger);
	format_read(line, "clock", format_lifetime_fields, &ledger->lifetime);
	format_read(line, "hold", hold_fields, ledger);
	format_read(line, "drains", drains_fields, ledger);
}

/* A ledger kept a lifetime of its own. */
static int64_t convert(int64_t time, const struct ledger *ledger, const struct history *history)
{
	return time ? MAX(history_now(history, &ledger->lifetime.read_at) - (ledger->lifetime.now - time), 1) : 0;
}

/* One of version 1 names no node, and becomes that of the first to be checked. */
static void take_ledger(const char *path, struct history *history)
{
	const struct format format = { "ledger", 4096, false, NULL, read_ledger_line };
	struct ledger ledger = { 0 };
	struct drain_memory *memory;
	struct error ignored;

	if (format_load(&format, path, &ledger, &ignored) != LOAD_OK ||
	    !(memory = history_of_node(history, ledger.memory.node)))
		return;
	*memory = ledger.memory;
	memory->failing_since = convert(memory->failing_since, &ledger, history);
	memory->clean_since = convert(memory->clean_since, &ledger, history);

	/* Drains for a lost link no longer count towards the third. */
	for (size_t i = 0; i < ARRAY_SIZE(memory->drains); i++)
		memory->drains[i] = ledger.for_a_loss[i] ? 0 : convert(memory->drains[i], &ledger, history);
	history->is_upgraded = true;
}

/* The run folder's come last, since they were the working copies. */
static void find_ledgers(const char *folder, glob_t *found)
{
	glob(file_path(folder, "ledger*").text, 0, NULL, found);
	if (strcmp(folder, STATE_FOLDER) == 0)
		glob(RUN_FOLDER "/ledger*", GLOB_APPEND, NULL, found);
}

void history_upgrade(const char *folder, struct history *history)
{
	glob_t ledgers = { 0 };

	for_each_in(adapter, history->adapters, history->adapter_count)
		for_each_in(port, adapter->ports, adapter->port_count)
			history->active_at = MAX(history->active_at, port->best_at);
	take_events(folder, history);
	find_ledgers(folder, &ledgers);
	for (size_t i = 0; i < ledgers.gl_pathc; i++)
		take_ledger(ledgers.gl_pathv[i], history);
	globfree(&ledgers);
}

void history_upgrade_finish(const char *folder)
{
	glob_t ledgers = { 0 };

	unlink(file_path(folder, "events").text);
	find_ledgers(folder, &ledgers);
	for (size_t i = 0; i < ledgers.gl_pathc; i++)
		unlink(ledgers.gl_pathv[i]);
	globfree(&ledgers);
}
