/*
 * What becomes of a job that is given a node which will not do.
 *
 * A job is requeued or ended only while none of it can have started. One that is not strict is ended only on a
 * drained node. A node that stays in service is excluded only for a fault that lasts, since an exclusion is for
 * good.
 */
#pragma once

#include "model/mode.h"
#include "model/record.h"
#include "policy/drain.h"

/* For moves that could otherwise repeat for ever, and apart from those for restarts by --ib-check=requeue. */
#define MOST_MOVES 3

/* After this long, a fault that often passes is taken to last. */
#define LASTING_FAULT (2 * MINUTE)

/* What a node has against a job, the weakest first. */
enum objection {
	OBJECTION_NONE,
	OBJECTION_NEW_FAULT, /* it may pass, as INIT does while a subnet manager takes over */
	OBJECTION_LASTING_FAULT,
	OBJECTION_PAST_FAULT, /* the node is drained, but its links work now */
	OBJECTION_DRAINED,
	OBJECTION_CUT_OFF, /* it has lost all its ports, and stays in service */
	OBJECTION_STILL_CUT_OFF,
	OBJECTION_COUNT,
};

/* The node as the prolog leaves it. */
struct node_facts {
	const struct record *record;
	const struct verdict *verdict;
	enum drain_result drain;
	bool has_lasted; /* it was seen to fail some time ago too */
};

/* A job as the controller has it. */
struct job_facts {
	bool running;	/* neither cancelled nor already requeued */
	bool suspended; /* running, but waiting for its turn under gang scheduling */
	bool batch, requeueable, multi_node;
	bool on_first_node;   /* its script would start on this node */
	bool has_not_started; /* and cannot, before this decision is made */
	bool can_avoid;	      /* it could still run, were the nodes with a lasting fault excluded */
	unsigned moves;	      /* those that count towards MOST_MOVES */
};

enum placement {
	PLACE_RUN,
	PLACE_MOVE,
	PLACE_END,
	PLACE_REFUSE, /* leave it to the plugin, which can tell the user why in the job's own output */
};

/* Whether a finding of this code often goes away by itself. */
bool placement_may_pass(int code);

enum objection placement_objection(enum mode_kind mode, bool is_multi_node_batch, const struct node_facts *node);

/* Whether the job should exclude a node with this objection. A drain keeps it away by itself. */
bool placement_excludes(enum objection objection);

/* Whether a move for this objection counts towards MOST_MOVES. */
bool placement_counts(enum objection objection);

/* `objection` is the strongest that any of the job's nodes has. */
enum placement placement_decide(enum mode_kind mode, enum objection objection, const struct job_facts *job);
