/* What the prolog and a job's earlier steps on this node leave for its later steps. */
#pragma once

#include <stdint.h>

#include "model/mode.h"
#include "model/reason.h"

/* From here on are the ids that `srun --no-allocate` makes up. The controller has no such jobs. */
#define FIRST_UNALLOCATED_JOB UINT32_C(0xffff0000)

/* The command line by which the plugin knows the step that checks a failed job's nodes. */
#define CHECK_STEP_PROGRAM "/bin/true"
#define CHECK_STEP_ARGUMENT "ib-check"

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

/* Its members are plain bytes and numbers, because it is stored as it stands. */
struct job_state {
	uint32_t job;
	uint32_t told;		 /* a bit for each topic */
	uint8_t refused_run;	 /* the run that the prolog could not take off this node, or not yet; 0 for none */
	char mode[15];		 /* the option as the prolog saw it, without "requeue" */
	uint8_t may_restart;	 /* it has "requeue" */
	uint8_t began_on_fault;	 /* the node failed already when this run began */
	uint8_t was_objected_to; /* by this node's prolog */
	uint8_t spare;
	char moved[REASON_SIZE]; /* why the job was requeued off another node */
};
