/*
 * What becomes of a job that is given a node which will not do. An ordinary job is requeued off a drained node. A
 * node that stays in service turns away a strict job, and a multi-node one if it has lost its fabric.
 */
#pragma once

#include "model/drain_memory.h"
#include "model/mode.h"
#include "model/record.h"
#include "slurm/jobs.h"

/* How often a node requeues a strict job that it cannot keep from coming back. */
#define MOST_TRIES 3

/* The node as the prolog leaves it. */
struct node_facts {
	const struct record *record;
	const struct verdict *verdict;
	enum drain_result drain;
	bool is_past_cap; /* it fails, and MaxDrained keeps it in service */
	bool is_booting;  /* it fails, but the job could not give its link the time to come up */
};

/* What the prolog has found out of its job, besides what the controller has. */
struct job_facts {
	const struct job *job;
	enum mode_kind mode;
	bool is_starting; /* this prolog runs at the job's start, and not at a later step */
	unsigned tries;	  /* how often this node has requeued it with no exclusion */
	bool can_exclude; /* this node can lend it an exclusion */
	bool needs_node;  /* it cannot, as the job cannot be placed without this node */
};

enum placement {
	PLACE_RUN,
	PLACE_MOVE,
	PLACE_END,
	PLACE_REFUSE, /* leave it to the plugin, which can tell the user why in the job's own output */
};

/* Whether the node will not do for some job of this mode. If it will for all, the controller need not be asked. */
bool placement_is_in_question(enum mode_kind mode, const struct node_facts *node);

/* Whether the job would come back to this node after a move, unless it excludes the node. */
bool placement_wants_exclusion(const struct job_facts *facts, const struct node_facts *node);

enum placement placement_decide(const struct job_facts *facts, const struct node_facts *node);
