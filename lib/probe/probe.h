/* Reads a node's RDMA devices from sysfs. It never writes there: switching a port's type live has crashed nodes. */
#pragma once

#include <sys/types.h>

#include "config/config.h"
#include "model/history.h"

struct probe_request {
	const char *root;	       /* has sys and dev; NULL for this machine's own */
	const struct config *config;   /* says what not to read */
	const struct history *history; /* saves reading product data and listing providers again */
	bool trusts_providers; /* libibverbs is asked only after a change, as it is too slow for each job start */
	bool is_thorough;      /* reads what a job's start has no time for: retries, CRC errors, AER and ACS */
	bool reads_details;    /* what only people need: GUIDs, MTUs, subnets, serial numbers and slots */
	bool reads_traffic;    /* the counters of data sent and received */
	int64_t deadline;      /* Timeout= from the start of the check, which may have waited for the lock */
	int lock;	       /* a descriptor that the probe keeps for as long as it lives, or -1 */
};

/* Fills an empty snapshot for a probe that did not get the probe lock. */
void probe_skip(struct snapshot *snapshot, bool behind_stuck_probe);

/*
 * Fills an empty snapshot from child_share() in a child, which is abandoned at the deadline. Whatever happens, the
 * snapshot has what was learnt and says what was not. Returns the child's id, for child_collect() unless it was
 * abandoned.
 */
pid_t probe_run(const struct probe_request *request, struct snapshot *snapshot);

/* Whether a link or an adapter has got worse since the last check, so that even a job's start should ask why. */
bool kernel_log_is_due(const struct history *history, const struct snapshot *snapshot);

/*
 * Fills in the log of a snapshot that has been probed, from where the history left off, also for adapters
 * that are gone. It asks no adapter and never waits, so it needs no child, and works behind a stuck probe.
 * A log that may not be read, as by a user, leaves the snapshot as it is.
 */
void kernel_log_read(const char *root, const struct history *history, struct snapshot *snapshot);

/* A node's network interfaces, as UCX would find them for TCP. */
struct tcp_devices {
	char names[2048]; /* with commas */
	bool has_bridge;
};

/* `root` is NULL for this machine. Returns false if it cannot list them all. */
bool tcp_find_devices(const char *root, struct tcp_devices *devices);
