/* The check of a node. The command, the prolog, the health check and the plugin's worker all run this one. */
#pragma once

#include <sys/types.h>

#include "check/result.h"
#include "probe/probe.h"
#include "state/format.h"

/* How far a check goes beyond sysfs. */
enum depth {
	DEPTH_SYSFS,	   /* sends no MAD */
	DEPTH_STEP,	   /* sends no MAD, and does not ask libibverbs again unless something changed */
	DEPTH_FAILED_STEP, /* as DEPTH_STEP, but it reads all the files that the health check does */
	DEPTH_JOB,	   /* asks for the remote port of a link that fails */
	DEPTH_HEALTH,	   /* also asks the subnet manager and the switch */
	DEPTH_DEEP,	   /* also sends a message through each adapter */
};

struct port_request;

struct check_options {
	enum depth depth;
	const char *node;	  /* NULL for this host's name */
	const char *config;	  /* NULL for the site's file */
	const char *root;	  /* NULL for this machine's devices */
	const char *state_folder; /* where the history is; NULL for none */
	const char *lock_folder;  /* where the probe lock is; NULL for none */
	bool reads_details;	  /* such as serial numbers, on which no verdict rests */
	bool reads_traffic;	  /* for a job that has hang= */
	bool saves_history;
	bool saves_record; /* and the metrics: the check is Slurm's */

	/* port_query_run(), or NULL to send no MAD. The caller brings it, so that the prolog links no libibmad. */
	void (*query_port)(const struct port_request *request, struct port_query *query);

	/* loopback_try(), for DEPTH_DEEP. The command brings it, so that nothing else links libibverbs. */
	void (*loopback)(const char *device, unsigned port, struct port_query *query);

	/* Stands in for probe_run(), to make a capture or to play one back; or NULL. */
	pid_t (*probe)(const struct probe_request *request, struct snapshot *snapshot);

	/* Is told of a failure of our own that the check works around, such as a damaged history. */
	void (*complain)(const char *text);
};

struct check {
	struct check_options options;
	char node[NODE_NAME_SIZE];
	char host[NODE_NAME_SIZE]; /* with a `root`, the node's name */
	uint32_t starting_job;	   /* the job whose prolog this is, or 0; it ran after any event found now */
	bool is_unsettled;     /* that job could not wait for a link that may yet come up, so nothing is drained */
	bool is_being_drained; /* though the history does not say so yet */
	bool is_just_resumed; /* it stays in service, but Slurm may take it for silent after a drain that was lifted
			       */
	int64_t patient_until; /* how long the starting job can wait for other checks; 0 if there is none */
	bool has_bad_config;
	struct config_file config_file;
	struct config config; /* this node's */

	/* What each stage of the last run gave. */
	const struct snapshot *snapshot;
	struct port_query *queries; /* for each port; NULL if none was asked */
	struct history history;
	struct verdict *verdict;
	struct steering steering;
	struct record record;

	int lock;	   /* the probe lock, or -1 */
	pid_t probe;	   /* the child that probes, and has that lock too; or 0 */
	bool missed_lock;  /* another probe kept it for too long, and will save its own result */
	int64_t probed_at; /* when this check's probe was over */
	bool is_overtaken; /* a later probe has seen the node otherwise, and the record is that one's */
	int history_lock;  /* or -1 */
	enum load history_load;
	uint32_t history_version; /* as last loaded or saved */
	bool has_failed_to_save;  /* and has complained of that */
	int64_t mad_time;	  /* over all runs */
};

/* Loads the config. If that fails the check can still be run, on the good lines, and its config only observes. */
int check_open(struct check *check, const struct check_options *options, struct error *error);

/* Opens a check on Slurm's behalf, which saves what it finds and writes only to syslog. `node` may be NULL. */
void check_open_for_slurm(struct check *check, const char *node, enum depth depth);
void check_close(struct check *check);

/*
 * Runs every stage; it may be called again. Fails only for lack of memory: all else ends in a verdict. A check on
 * Slurm's behalf leaves its history to be saved by node_drain_update().
 */
int check_run(struct check *check, struct error *error);

/* The stages of check_run() follow. Each is in the file that its prefix names. */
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

/* Loads the history, or starts an empty one. This takes no lock. */
void node_history_load(struct check *check);

void node_history_take_snapshot(struct check *check);
void node_history_take_queries(struct check *check);

/*
 * Takes the history's lock, for a check that is to save it. If another check has saved it since it was loaded, this
 * loads it again, adds this check's snapshot, and judges again.
 */
int node_history_lock(struct check *check, int64_t deadline, struct error *error);

/* How long a check waits for another to let go of the history, or to finish changing the node's drain. */
#define HISTORY_WAIT (8 * SECOND)

/* Takes the lock again. Returns 1 if another check has saved the history, which is then loaded and judged anew. */
int node_history_relock(struct check *check, struct error *error);

/* Saves the history in the state folder, or else in the run folder. */
int node_history_save(struct check *check, struct error *error);

/* Saves it, and lets go of any lock. */
void node_history_release(struct check *check);

/* Applies history_forget() to the stored history. Returns what that did, or -1. */
int node_history_forget(struct check *check, const char *name, struct error *error);

/*
 * Adds a test with traffic to the stored week of the check's node, for its next health check to publish. A finding
 * of SEVERITY_FAIL is what the test failed for, and any other is a pass. The check need not have run. Needs root.
 */
int node_history_add_test(struct check *check, const struct node_finding *finding, struct error *error);

/* Gives the history's new link events their times of day and their jobs. */
void node_events_date(struct check *check, const struct lifetime *before);

/* Sends the MADs and the loopback messages that the depth calls for, and takes the answers into the history. */
void mad_query_run(struct check *check);

/* Makes the record of the verdict. A check on Slurm's behalf saves it and the metrics, unless a later probe has. */
void node_record_update(struct check *check);

/* If a later probe has saved its record, puts that in the place of this check's. Returns whether there is one. */
bool node_record_take_later(struct check *check);

struct check_result check_result(const struct check *check);

/* A step that has just ended in failure on this node. */
struct failed_step {
	uint32_t job;
	bool is_script;
	FILE *output; /* takes the lines that the controller cannot pass on */
};

/*
 * The check's history must be loaded. What cannot be told now stays in it, and the next check tries again.
 * `step` may be NULL.
 */
void tell_jobs(struct check *check, const struct failed_step *step, bool controller_answers);
