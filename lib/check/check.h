/* The one pipeline. The command, the prolog, the health check and the plugin's worker all run it. */
#pragma once

#include <sys/types.h>

#include "config/config.h"
#include "model/history.h"
#include "model/record.h"
#include "output/report.h"
#include "probe/probe.h"
#include "state/format.h"

/* How far a check goes beyond sysfs. */
enum depth {
	DEPTH_SYSFS,	   /* sends no MAD */
	DEPTH_STEP,	   /* the same, and like a job it trusts the last list of providers */
	DEPTH_FAILED_STEP, /* but reads all that the health check does */
	DEPTH_JOB,	   /* asks for the remote port of a link that fails */
	DEPTH_HEALTH,	   /* also asks the subnet manager and the switch */
	DEPTH_DEEP,	   /* also sends a message through each adapter */
};

struct check_options {
	enum depth depth;
	const char *node;	  /* NULL for this host's name */
	const char *config;	  /* NULL for the site's file */
	const char *root;	  /* NULL for this machine's devices */
	const char *state_folder; /* where the history is; NULL for none */
	const char *lock_folder;  /* where the probe lock is; NULL for none */
	bool reads_details;	  /* such as serial numbers, on which no verdict rests */
	bool saves_history;
	bool saves_record; /* and the metrics: the check is Slurm's */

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
	char host[NODE_NAME_SIZE]; /* under a root of its own, the same */
	uint32_t starting_job;	   /* whose prolog this is, and which no event found now can have hurt; or 0 */
	bool is_unsettled;	   /* that job could not wait for a link to come up, so nothing is drained */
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
	pid_t probe;	   /* the child that shares it, or 0 */
	bool missed_lock;  /* another probe kept it for too long, and will save its own result */
	int64_t probed_at; /* when this check's probe was over */
	bool is_overtaken; /* a later probe has seen the node otherwise, and the record is that one's */
	int history_lock;  /* or -1 */
	enum load history_load;
	uint32_t history_version;
	int64_t mad_time; /* over all runs */
};

/* Loads the config. If that fails the check can still be run, on the good lines, and its config only observes. */
int check_open(struct check *check, const struct check_options *options, struct error *error);

/*
 * Opens a check on Slurm's behalf, which saves what it finds and speaks only to the system log. `node` may be NULL.
 */
void check_open_for_slurm(struct check *check, const char *node, enum depth depth);
void check_close(struct check *check);

/*
 * Runs every stage; it may be called again. Fails only for lack of memory: all else ends in a verdict. A check on
 * Slurm's behalf leaves its history to be saved by node_drain_update().
 */
int check_run(struct check *check, struct error *error);

/* The stages after the verdict, for one that has been judged again. */
void check_conclude(struct check *check);

/* For how long the health check has been finding this node to fail; 0 if it has not. */
int64_t check_failing_for(struct check *check);

struct report check_report(const struct check *check);
