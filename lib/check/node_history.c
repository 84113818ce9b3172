/* The check's stages that read and write the node's history. */

#include "check/stages.h"

#include <string.h>

#include "rules/events.h"
#include "rules/rules.h"
#include "store/history_file.h"

static void keep_copy(struct check *check)
{
	if (check->options.saves_record)
		events_remember(&check->saved_history, &check->history);
}

static bool has_only_other_cards(const struct history *history, const struct snapshot *snapshot)
{
	for_each_adapter(adapter, snapshot)
		for (unsigned i = 0; i < history->adapter_count; i++)
			if (!adapter->guid[0] || strcmp(adapter->guid, history->adapters[i].guid) == 0)
				return false;
	return snapshot->listed && snapshot->adapter_count > 0 && history->adapter_count > 0;
}

/*
 * Whether the history came with an image of another node. Several nodes can share a host, and a history of version
 * 1 names neither, so there the cards decide.
 */
static bool is_cloned(const struct check *check)
{
	const struct history *history = &check->history;

	if (strcmp(history->node, check->node) == 0)
		return false;
	return (history->host[0] && strcmp(history->host, check->host) != 0) ||
	       has_only_other_cards(history, check->snapshot);
}

static void drop_clone(struct check *check)
{
	struct error error;

	if (check->may_save_history) {
		error_set(&error, "the history is that of %s",
			  check->history.node[0] ? check->history.node : "another node");
		history_file_set_aside(check->options.state_folder, &error);
		check->options.complain(error.text);
		if (check->options.saves_record)
			node_events_forget(check);
	}
	history_clear(&check->history);
	history_clear(&check->saved_history);
}

void node_history_load(struct check *check, bool has_lock)
{
	const char *folder = check->options.state_folder;
	bool may_save = check->options.saves_history && has_lock;
	struct error error;
	enum load load = folder ? history_file_load(folder, &check->history, &error) : LOAD_MISSING;

	check->may_save_history = may_save && load != LOAD_NEWER && load != LOAD_UNREADABLE;
	if (load == LOAD_DAMAGED && may_save)
		history_file_set_aside(folder, &error);
	if (load != LOAD_OK && load != LOAD_MISSING)
		check->options.complain(error.text);
	keep_copy(check);
}

void node_history_update(struct check *check)
{
	struct stuck_read *stuck = &check->history.stuck;

	if (is_cloned(check))
		drop_clone(check);
	rules_remember(&check->history, check->snapshot);
	if (check->options.saves_record)
		node_events_excuse(check);
	text_copy(check->history.node, sizeof(check->history.node), check->node);
	text_copy(check->history.host, sizeof(check->history.host), check->host);
	stuck->pid = check->snapshot->abandoned && stuck->adapter[0] ? check->probe : 0;
	node_history_save(check);
}

/* In a history that cannot be written, old faults could never be cleared. So no finding may rest on it. */
void node_history_save(struct check *check)
{
	struct error error;

	if (check->may_save_history &&
	    history_file_save(check->options.state_folder, &check->history, &error) < 0) {
		check->options.complain(error.text);
		check->may_save_history = false;
		history_clear(&check->history);
	}
	if (check->may_save_history && check->options.saves_record) {
		node_events_log(check);
		keep_copy(check);
	}
}

int node_history_edit(struct check *check, enum history_edit edit, const char *name, struct error *error)
{
	const char *folder = check->options.state_folder;

	if (probe_lock_take(check, clock_uptime() + check->config.timeout) != LOCK_TAKEN)
		return error_set(error, "a probe is stuck on this node, and holds its history");
	enum load load = history_file_load(folder, &check->history, error);
	int result = load == LOAD_OK || load == LOAD_MISSING ? 0 : -1;

	if (load == LOAD_OK) {
		if (edit == HISTORY_FORGIVE)
			history_forgive(&check->history);
		else
			result = (int)history_forget(&check->history, name);
		if (history_file_save(folder, &check->history, error) < 0)
			result = -1;
	}
	probe_lock_release(check);
	return result;
}
