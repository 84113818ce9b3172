/* What the prolog and a job's earlier steps on this node leave for its later steps. */
#pragma once

#include <stdint.h>

#include "model/mode.h"
#include "model/reason.h"

/* From here on are the ids that `srun --no-allocate` makes up. The controller has no such jobs. */
#define FIRST_UNALLOCATED_JOB UINT32_C(0xffff0000)

/*
 * The plugin knows the check step by its command line. With no more words, each node answers with a line that
 * starts with CHECK_STEP_FAULT if it had a link fault in this run. With a hostlist and a reason after these, the
 * job asks to be moved off those nodes, and the answer starts with CHECK_STEP_NO_MOVE if it cannot be.
 */
#define CHECK_STEP_PROGRAM "/bin/true"
#define CHECK_STEP_ARGUMENT "ib-check"
#define CHECK_STEP_FAULT "ib-check: fault " /* and the node, the Unix time and the text, with blanks between */
#define CHECK_STEP_NO_MOVE "ib-check: no move: "

/* Each is told once per node and job. Their numbers are stored, so a new one goes last. */
enum topic {
	TOPIC_VERDICT,
	TOPIC_SETTINGS,
	TOPIC_MOVED,
	TOPIC_MEMLOCK,
	TOPIC_PSM_COMPAT,
	TOPIC_RENAMED,
	TOPIC_UNSTEERED,
	TOPIC_NCCL_GID,
	TOPIC_UCX_GID,
	TOPIC_BURST, /* of errors */
	TOPIC_COUNT,
};

/* A node's traffic under a job that has hang=. The times are uptimes. */
struct traffic {
	int64_t busy_time, busy_kib; /* before the present stretch, while the job had the node to itself */

	/* The present stretch, which may turn out to be a silence. */
	int64_t since, kib;
	bool is_shared; /* another job has been here */

	/* The latest reading. */
	int64_t read_at, counted_kib;
	uint32_t counters; /* a hash of which were read */
	bool had_fault, had_company;
};

struct job_state {
	uint32_t job;
	uint32_t told;		 /* a bit for each topic */
	char mode[MODE_SIZE];	 /* the option as the prolog saw it */
	bool may_restart;	 /* the job, or one of its steps, has "requeue" */
	char moved[REASON_SIZE]; /* why the job was requeued off another node */

	unsigned turned_away; /* how often this node has requeued it, and could not exclude itself */
	unsigned refused_run; /* the run, counted from 1, whose steps this node refuses; 0 for none */
	bool is_requeued;     /* this node has ended that run, so no repair can let its steps start */

	/* For restarts. The times are in Unix time. */
	int64_t began;	     /* when the node was checked for this run; 0 if it was not */
	bool began_on_fault; /* the node failed that check */
	int64_t fault_at;    /* when the latest link fault since then was found; 0 if none was */
	char fault[REASON_SIZE];
	int64_t hang; /* as in the option; 0 once the health check need no longer watch the job */
	struct traffic traffic;
};
