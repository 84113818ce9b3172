/*
 * Release 0.1.0 had link losses both under their ports in `history` and in `events`, and each node's drains in a
 * `ledger` or a `ledger.NODE`. This takes them all into the one history.
 */
#include "state/history_file.h"

#include <glob.h>
#include <unistd.h>

#include "util/file.h"
#include "util/paths.h"

static const struct field loss_fields[] = {
	AMOUNT_FIELD(struct logged_event, since, "after"),
	NUMBER_FIELD(struct logged_event, flaps, "count", 0, UINT32_MAX),
	NUMBER_FIELD(struct logged_event, discounted, "excused", 0, UINT32_MAX),
	{ 0 },
};

struct ledger {
	struct drain_memory memory;
	struct lifetime lifetime;
	int64_t third_drain;
	uint32_t for_a_loss[2];
};

static const struct field node_fields[] = { TEXT_FIELD(struct ledger, memory.node, "name"), { 0 } };
static const struct field owner_fields[] = {
	NUMBER_FIELD(struct ledger, memory.owner, "owner", OWNER_NONE, OWNER_UNKNOWN),
	FLAG_FIELD(struct ledger, memory.was_clean, "was_clean"),
	AMOUNT_FIELD(struct ledger, memory.failing_since, "failing_since"),
	AMOUNT_FIELD(struct ledger, memory.clean_since, "clean_since"),
	NUMBER_FIELD(struct ledger, memory.why_in_service, "withheld", IN_SERVICE_NONE, IN_SERVICE_COUNT - 1),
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

void history_upgrade_loss(struct line *line, const struct adapter_memory *adapter, struct history *history)
{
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

/* Each loss stood in both files. This moves the count of the "loss" line to the event of that port and time. */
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
			discounted = MIN(loss->discounted, taken);

		event->flaps += taken;
		event->discounted = MAX(event->discounted, discounted);
		loss->event.count = loss->flaps -= taken;
		loss->discounted -= discounted;
	}
}

/* The "log" and "event" lines of that file are those that the history has now. */
static void take_events(const char *folder, struct history *history)
{
	const struct format format = { "events", 1 << 20, false, NULL, history_file_format.read };
	struct history old = { 0 };

	if (format_load(&format, file_path(folder, "events").text, &old, IGNORED) == LOAD_OK) {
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
	format_read(line, "hold", owner_fields, ledger);
	format_read(line, "drains", drains_fields, ledger);
}

/* A ledger had a clock of its own, so its times are converted to the history's. */
static int64_t convert(int64_t time, const struct ledger *ledger, const struct history *history)
{
	return time ? MAX(history_now(history, &ledger->lifetime.read_at) - (ledger->lifetime.now - time), 1) : 0;
}

/* A ledger of format 1 names no node, and goes to the first node that is checked. */
static void take_ledger(const char *path, struct history *history)
{
	const struct format format = { "ledger", 4096, false, NULL, read_ledger_line };
	struct ledger ledger = { 0 };
	struct drain_memory *memory;

	if (format_load(&format, path, &ledger, IGNORED) != LOAD_OK ||
	    !(memory = history_of_node(history, ledger.memory.node)))
		return;
	*memory = ledger.memory;
	memory->failing_since = convert(memory->failing_since, &ledger, history);
	memory->clean_since = convert(memory->clean_since, &ledger, history);

	/* The third drain in a day waits for an admin, but drains for a lost link do not count. */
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
