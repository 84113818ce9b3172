/* The stages of a check that have no layer of their own. Each is in the file that its prefix names. */
#pragma once

#include "check/check.h"

enum probe_lock {
	LOCK_TAKEN,
	LOCK_STUCK, /* the probe that was last abandoned is still in its read */
	LOCK_BUSY,
};

/* A node that cannot make the lock, and a user who may not, get LOCK_TAKEN and probe without. */
enum probe_lock probe_lock_take(struct check *check, int64_t deadline);
void probe_lock_release(struct check *check);

/*
 * If a probe is under way, waits for its record. Returns whether that finds the node sound, and so spares this
 * check a probe of its own: a hundred jobs that start together would otherwise queue for longer than `Timeout`.
 */
bool probe_lock_share(struct check *check);

/* Loads it, or starts an empty one. Only a check that has the probe lock may write it back. */
void node_history_load(struct check *check, bool has_lock);

/* Takes the snapshot into it, and saves it. */
void node_history_update(struct check *check);
void node_history_save(struct check *check);

/* Logs what has happened to the links between the saved history and the check's. */
void node_events_log(struct check *check);
void node_events_forget(struct check *check);

/* Marks in the history the losses that the event log has as excused. */
void node_events_excuse(struct check *check);

enum history_edit {
	HISTORY_FORGET,
	HISTORY_FORGIVE
};

/* Applies history_forget() or history_forgive() to the stored history. Returns what that did, or -1. */
int node_history_edit(struct check *check, enum history_edit edit, const char *name, struct error *error);

/* Whether any port is to be asked. A job start asks only of a link that fails, so this judges the node to see. */
bool mad_query_is_wanted(struct check *check);

/* Fills in the check's queries. */
void mad_query_run(struct check *check);

void node_record_make(struct check *check);

/*
 * Saves both, if the check is Slurm's. If a later probe has saved its own meanwhile, the check takes that record.
 */
void node_record_save(struct check *check);
