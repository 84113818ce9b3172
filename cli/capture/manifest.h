/* The file that makes a tree a capture. It holds what a verdict rests on that is in no other file. */
#pragma once

#include "model/snapshot.h"
#include "state/format.h"

struct manifest_adapter {
	char name[NAME_SIZE];
	enum verbs verbs; /* libibverbs is asked only on the node itself */
	bool is_hung;	  /* its unanswered read, if any, was long enough to be held against it */
};

struct manifest {
	char release[32]; /* of ib-check; this and the verdict are for the reader */
	char verdict[16];
	char node[NODE_NAME_SIZE];
	struct moment taken; /* by which the history is aged */
	bool skipped;	     /* there was no probe, as an earlier one had not ended */
	bool behind_stuck_probe;
	bool providers_in_doubt;
	struct kernel_log log; /* what was made of the records, whose text could hold anything */
	unsigned adapter_count;
	struct manifest_adapter adapters[MAX_ADAPTERS];
};

extern const struct format manifest_format;

void manifest_take(struct manifest *manifest, const struct snapshot *snapshot);

/* Gives a snapshot of the captured tree what the node's own had. */
void manifest_apply(const struct manifest *manifest, struct snapshot *snapshot);
