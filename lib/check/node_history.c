/* The check's stages that read and write the node's history. */

#include "check/check.h"

#include <unistd.h>

#include "rules/rules.h"
#include "state/history_file.h"
#include "util/file.h"
#include "util/wall_clock.h"

static bool has_only_other_cards(const struct history *history, const struct snapshot *snapshot)
{
	for_each_adapter(adapter, snapshot)
		for (unsigned i = 0; i < history->adapter_count; i++)
			if (!adapter->guid[0] || strcmp(adapter->guid, history->adapters[i].guid) == 0)
				return false;
	return snapshot->listed && snapshot->adapter_count > 0 && history->adapter_count > 0;
}

/*
 * Whether the history came with a disk image of another node. Another node's name does not prove that, as several
 * nodes can share a host. A history of version 1 has no names, so there the cards decide.
 */
static bool is_cloned(const struct check *check)
{
	const struct history *history = &check->history;

	if (strcmp(history->node, check->node) == 0)
		return false;
	return (history->host[0] && strcmp(history->host, check->host) != 0) ||
	       has_only_other_cards(history, check->snapshot);
}

static bool may_write(const struct check *check)
{
	return check->options.saves_history && !check->missed_lock;
}

static void drop_clone(struct check *check)
{
	struct error error;

	if (may_write(check)) {
		error_set(&error, "the history is that of %s",
			  check->history.node[0] ? check->history.node : "another node");
		history_file_set_aside(check->options.state_folder, &error);
		check->options.complain(error.text);
	}
	bool is_upgraded = check->history.is_upgraded;

	history_clear(&check->history);
	check->history.is_upgraded = is_upgraded;
}

/* Whether it is the history of an earlier boot in a read-only folder, whose faults could never be cleared. */
static bool is_frozen(const struct check *check)
{
	if (!check->options.saves_history || !check->history.lifetime.now ||
	    access(check->options.state_folder, W_OK) == 0)
		return false;
	struct moment now = clock_moment();

	return clock_between(&check->history.lifetime.read_at, &now) < 0;
}

void node_history_load(struct check *check)
{
	const char *folder = check->options.state_folder;
	struct error error;

	check->history_version = folder ? history_file_version(folder) : 0;
	check->history_load = folder ? history_file_load(folder, &check->history, &error) : LOAD_MISSING;
	if (check->history_load == LOAD_DAMAGED && may_write(check))
		history_file_set_aside(folder, &error);
	if (check->history_load != LOAD_OK && check->history_load != LOAD_MISSING)
		check->options.complain(error.text);
	if (folder && is_frozen(check))
		history_clear(&check->history);
}

void node_history_take_snapshot(struct check *check)
{
	struct history *history = &check->history;

	if (is_cloned(check))
		drop_clone(check);
	struct lifetime before = history->lifetime;

	rules_remember(history, check->snapshot, &check->config);
	node_events_date(check, &before);
	text_copy(history->node, sizeof(history->node), check->node);
	text_copy(history->host, sizeof(history->host), check->host);
	if (!check->snapshot->behind_stuck_probe)
		history->stuck.pid = check->snapshot->abandoned && history->stuck.adapter[0] ? check->probe : 0;
}

void node_history_take_queries(struct check *check)
{
	if (!check->queries)
		return;
	rules_remember_queries(&check->history, check->snapshot, check->queries, &check->config);
	node_events_date(check, &(struct lifetime){ 0 });
}

static int take_lock(struct check *check, int64_t deadline, struct error *error)
{
	int lock = file_open_private(file_path(check->options.lock_folder, "history.lock").text, error);

	if (lock >= 0 && file_lock(lock, deadline) == 0)
		return check->history_lock = lock;
	file_close(lock);
	return lock < 0 ? -1 : error_set(error, "another check keeps the history locked");
}

/* A snapshot older than the stored one is left out: its lower counters would look like a reset, and count twice. */
static void catch_up(struct check *check)
{
	bool is_late = node_record_take_later(check);

	node_history_load(check);
	if (!is_late)
		node_history_take_snapshot(check);
	node_history_take_queries(check);
	enum severity before = check->verdict->severity;

	rules_judge(check->snapshot, check->queries, &check->history, &check->config, check->verdict);
	if (check->verdict->severity != before)
		node_record_update(check);
}

int node_history_lock(struct check *check, int64_t deadline, struct error *error)
{
	if (take_lock(check, deadline, error) < 0)
		return -1;
	if (!check->snapshot) {
		node_history_load(check);
		check->is_overtaken = true;
	} else if (history_file_version(check->options.state_folder) != check->history_version) {
		catch_up(check);
	}
	return 0;
}

int node_history_relock(struct check *check, struct error *error)
{
	if (take_lock(check, clock_uptime() + HISTORY_WAIT, error) < 0)
		return -1;
	if (history_file_version(check->options.state_folder) == check->history_version)
		return 0;
	node_history_load(check);
	if (check->snapshot)
		rules_judge(check->snapshot, check->queries, &check->history, &check->config, check->verdict);
	return 1;
}

static int save_in_state_folder(struct check *check, struct error *error)
{
	/* A file that we cannot read may be whole, and is kept for whoever can. Its load has been complained of. */
	if (check->history_load > LOAD_DAMAGED)
		return error_set(error, "the history in \"%s\" cannot be used", check->options.state_folder);
	if (history_file_save(check->options.state_folder, &check->history, error) == 0)
		return 0;
	if (!check->has_failed_to_save)
		check->options.complain(error->text);
	check->has_failed_to_save = true;
	return -1;
}

int node_history_save(struct check *check, struct error *error)
{
	const char *folder = check->options.state_folder;
	int status = save_in_state_folder(check, error) == 0
			     ? 0
			     : history_file_save_spare(folder, &check->history, error);

	check->history_version = history_file_version(folder);
	return status;
}

static void unlock(struct check *check)
{
	file_close(check->history_lock);
	check->history_lock = -1;
}

void node_history_release(struct check *check)
{
	node_history_save(check, IGNORED);
	unlock(check);
}

int node_history_forget(struct check *check, const char *name, struct error *error)
{
	const char *folder = check->options.state_folder;

	if (take_lock(check, clock_uptime() + HISTORY_WAIT, error) < 0)
		return -1;
	check->history_load = history_file_load(folder, &check->history, error);
	int result = check->history_load <= LOAD_MISSING ? (int)history_forget(&check->history, name) : -1;

	if (check->history_load == LOAD_OK && node_history_save(check, error) < 0)
		result = -1;
	unlock(check);
	return result;
}

int node_history_add_test(struct check *check, const struct node_finding *finding, struct error *error)
{
	if (take_lock(check, clock_uptime() + HISTORY_WAIT, error) < 0)
		return -1;
	node_history_load(check);
	struct drain_memory *memory = history_of_node(&check->history, check->node);

	if (memory)
		episodes_add_test(&memory->episodes, finding, wall_clock_now());
	int result = memory ? node_history_save(check, error) : error_set(error, "out of memory");

	unlock(check);
	return result;
}
