/* Reads a node's RDMA devices from sysfs. It never writes there: switching a port's type live has crashed nodes. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#include "config/config.h"
#include "model/history.h"

struct probe_request {
	const char *root;	       /* holds sys and dev; NULL for this machine's own */
	const struct config *config;   /* says what not to read */
	const struct history *history; /* saves reading product data and listing providers again */
	bool trusts_providers; /* libibverbs is asked only after a change, as it is too slow for each job start */
	bool is_thorough;      /* reads what a job's start has no time for: retries, CRC errors, AER and ACS */
	bool reads_details;    /* what only people need: GUIDs, MTUs, subnets, serial numbers and slots */
	int64_t deadline;      /* the wait for the lock may have used up part of the timeout */
	int lock;	       /* a descriptor that the probe holds for as long as it lives, or -1 */
};

/* Fills an empty snapshot for a probe that did not get its turn. */
void probe_skip(struct snapshot *snapshot, bool behind_stuck_probe);

/*
 * Fills an empty snapshot from child_share() in a child, which is abandoned at the deadline. Whatever happens, the
 * snapshot holds what was learnt and says what was not. Returns the child's id, for child_collect() unless it was
 * abandoned.
 */
pid_t probe_run(const struct probe_request *request, struct snapshot *snapshot);

/* Lists, with commas, this machine's interfaces that UCX would use for TCP. Returns false if it cannot list all. */
bool tcp_list_devices(char *list, size_t size);
