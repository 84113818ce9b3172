/*
 * What the prolog does with a job on a node that is not as the job would have it.
 *
 * A job is requeued or ended only while none of it can have started. One that is not strict is ended only on a
 * drained node. A node that stays in service is excluded only for a fault that lasts, since an exclusion is for
 * good.
 */
#pragma once

#include "model/mode.h"
#include "model/record.h"
#include "policy/drain.h"

#define MOST_MOVES 3

/* A job as the controller has it. */
struct job_facts {
	bool running;	/* neither cancelled nor already requeued */
	bool suspended; /* running, but waiting for its turn under gang scheduling */
	bool requeued;
	bool batch, requeueable, multi_node;
	bool requeue_forced; /* the site requeues any job whose prolog fails */
	bool held_back;	     /* none of it can start before this prolog ends */
	bool stranded;	     /* the controller held its script back, restarted, and will never launch it */
	bool on_batch_host;  /* its script would start on this node */
	bool can_avoid_node; /* it could still run, were this node excluded */
	unsigned moves;	     /* off nodes that were not drained */
};

enum fault {
	FAULT_LASTING,
	FAULT_MAY_PASS, /* such as INIT while a subnet manager takes over */
	FAULT_OVER,	/* the node fails only for its past: its links work now */
};

/* The node as the prolog leaves it. */
struct node_facts {
	const struct record *record;
	enum drain_result drain;
	enum fault fault;
};

enum placement {
	PLACE_RUN,
	PLACE_MOVE,
	PLACE_MOVE_AND_EXCLUDE,
	PLACE_EXCLUDE,	/* another node has just requeued it */
	PLACE_RELAUNCH, /* requeue it because it is stranded */
	PLACE_END,
	PLACE_REFUSE, /* leave it to the plugin, which can tell the user why in the job's own output */
};

/* `has_lasted`: the node was seen to fail some time ago too. */
enum fault placement_fault(const struct verdict *verdict, bool has_lasted);

/* Whether any job of this mode might have to go. If not, the controller need not be asked about the job. */
bool placement_in_question(enum mode_kind mode, const struct node_facts *node);

enum placement placement_decide(enum mode_kind mode, const struct node_facts *node, const struct job_facts *job);
