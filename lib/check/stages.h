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

/* Loads it, or starts an empty one. This takes no lock. */
void node_history_load(struct check *check);

void node_history_take_snapshot(struct check *check);
void node_history_take_queries(struct check *check);

/*
 * Takes the history's lock, for a check that is to save it. If another has saved it since it was loaded, this takes
 * the snapshot into that one, and judges again.
 */
int node_history_hold(struct check *check, int64_t deadline, struct error *error);

/* Fails only if it is kept nowhere. */
int node_history_save(struct check *check, struct error *error);

/* Saves it, and lets go of any lock. */
void node_history_release(struct check *check);

/* Applies history_forget() to the stored history. Returns what that did, or -1. */
int node_history_forget(struct check *check, const char *name, struct error *error);

/* Gives the history's new link events their times of day and their jobs. */
void node_events_date(struct check *check, const struct lifetime *before);

/* Whether any port is to be asked. A job start asks only of a link that fails, so this judges the node to see. */
bool mad_query_is_wanted(struct check *check);

/* Fills in the check's queries. */
void mad_query_run(struct check *check);

void node_record_make(struct check *check);

/* The part of that which chooses the variables. */
void node_variables_add(struct check *check);

/* If a later probe has saved its record, takes that. Returns whether there is one. */
bool node_record_take_later(struct check *check);

/* Saves the record and the metrics, if the check is Slurm's and no later probe has saved its own. */
void node_record_save(struct check *check);
