/* Every node, and whether a test can have it now. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "util/error.h"

enum availability {
	AVAILABLE_IDLE,
	AVAILABLE_DRAINED, /* and without jobs */
	AVAILABLE_LATER,   /* in service, but with jobs, barred by a reservation, or kept for a job that waits */
	UNAVAILABLE_DRAINING,
	UNAVAILABLE_DOWN,   /* or silent, rebooting or powered down */
	UNAVAILABLE_CLOSED, /* in service, but in no partition that is up */
};

struct candidate {
	char *name;
	char *partition; /* the one to allocate it in; empty if none is up */
	uint32_t kind;	 /* the same for nodes with the same partitions, processors and GRES */
	enum availability availability;
};

struct candidates {
	struct candidate *nodes; /* in natural order */
	size_t count;
};

/* For a job in SLURM_RESERVATION, if that is set, which ends within `span`. Free the result even on failure. */
int candidates_load(struct candidates *candidates, int64_t span, struct error *error);
void candidates_free(struct candidates *candidates);

/* Returns NULL for a node that Slurm does not have. */
const struct candidate *candidates_find(const struct candidates *candidates, const char *name);

/* Why a test cannot have such a node, as it follows "as"; or NULL if it can, at least after a wait. */
const char *candidates_obstacle(enum availability availability);
