/* What the prolog does with a job on a node that is not as the job would have it. */
#pragma once

#include "model/mode.h"
#include "model/record.h"
#include "policy/drain.h"

#define MOST_MOVES 3

/* A job as the controller has it. */
struct job_facts {
	bool running; /* neither cancelled nor already requeued */
	bool requeued;
	bool batch, requeueable, multi_node;
	bool held_back;	     /* none of it can start before this prolog ends */
	bool on_batch_host;  /* its script would start on this node */
	bool can_avoid_node; /* it could still run, were this node excluded */
	unsigned moves;	     /* off nodes that were not drained */
};

enum placement {
	PLACE_RUN,
	PLACE_MOVE,
	PLACE_MOVE_AND_EXCLUDE,
	PLACE_EXCLUDE, /* another node has just requeued it */
	PLACE_END,
	PLACE_REFUSE, /* leave it to the plugin, which can tell the user why in the job's own output */
};

/* Whether any job of this mode might have to go. If not, the controller need not be asked about the job. */
bool placement_in_question(enum mode_kind mode, const struct record *node, enum drain_result drain_result);

enum placement placement_decide(enum mode_kind mode, const struct record *node, enum drain_result drain_result,
				const struct job_facts *job);
