/* The one pipeline: probe, remember, judge, steer. The command, the prolog and the health check all run it. */
#pragma once

#include <sys/types.h>

#include "config/config.h"
#include "model/history.h"
#include "model/record.h"
#include "report/report.h"

/* How far a check goes beyond sysfs. */
enum depth {
	DEPTH_LOOK,   /* sends no MAD */
	DEPTH_STEP,   /* the same, and like a job it trusts the last list of providers */
	DEPTH_JOB,    /* asks for the remote port of a link that fails */
	DEPTH_HEALTH, /* also asks the subnet manager and the switch */
	DEPTH_DEEP,   /* also sends a message through each adapter */
};

struct check;

/* inquiry_make(). Whoever wants the fabric asked brings it, so that a glance need not link libibmad. */
typedef int check_inquirer(struct check *check, struct error *error);

struct check_options {
	enum depth depth;
	const char *node;	  /* NULL for this host's name */
	const char *config;	  /* NULL for the site's file */
	const char *root;	  /* NULL for this machine's devices */
	const char *state_folder; /* where the history is; NULL for none */
	bool remembers;		  /* the history is written back */
	const char *lock_folder;  /* where probes take turns; NULL to take none */
	int64_t longest_timeout;  /* a bound on Timeout=; 0 for none */

	check_inquirer *inquire; /* NULL for none, whatever the depth */

	/* loopback_try(), for DEPTH_DEEP. The command brings it, so that the worker need not link libibverbs. */
	void (*loop_back)(const char *device, unsigned port, struct port_query *query);

	/* Takes word of a failure of our own that the check works around, such as a damaged history. */
	void (*complain)(const char *text);
};

struct check {
	struct check_options options;
	char node[NODE_NAME_SIZE];
	struct config config;
	struct history history;
	struct snapshot *snapshot;
	struct verdict *verdict;
	struct steering steering;
	int64_t asking_time; /* spent on MADs in all its runs */
	int lock;	     /* held from check_run() until check_release(), or -1 */
	pid_t probe;	     /* the child that shares the lock, or 0 */
	bool queued;	     /* it gave up waiting for another probe, and so knows nothing */
};

/* Loads the config. If that fails the check can still be run, on the good lines, and its config only observes. */
int check_open(struct check *check, const struct check_options *options, struct error *error);
void check_close(struct check *check);

/* Probes and judges; it may be called again. Fails only for lack of memory: all else ends in a verdict. */
int check_run(struct check *check, struct error *error);

/* What was learnt beyond sysfs, for a later snapshot to take in. */
struct amendment {
	void (*apply)(struct snapshot *snapshot, const void *context);
	const void *context;
};

/* The part of check_run() that asks nothing of the fabric. The amendment may be NULL. */
int check_look(struct check *check, const struct amendment *amendment, struct error *error);

/* Lets the next probe on this node start. */
void check_release(struct check *check);

struct report check_report(const struct check *check);

/* Fills an empty record from the last run. */
void check_record(const struct check *check, struct record *record);

/* Changes the stored history between two probes. Returns what `change` returned, or -1. */
int check_change_history(struct check *check, int (*change)(struct history *history, const void *context),
			 const void *context, struct error *error);
