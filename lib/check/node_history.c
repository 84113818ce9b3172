/* The check's stages that read and write the node's history. */

#include "check/stages.h"
#include "rules/rules.h"
#include "store/history_file.h"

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
}

void node_history_update(struct check *check)
{
	struct stuck_read *stuck = &check->history.stuck;

	rules_remember(&check->history, check->snapshot);
	text_copy(check->history.node, sizeof(check->history.node), check->node);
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
