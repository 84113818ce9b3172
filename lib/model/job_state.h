/* What the prolog and a job's earlier steps on this node leave for its later steps. */
#pragma once

#include <stdint.h>

#include "model/mode.h"
#include "model/reason.h"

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
	TOPIC_COUNT,
};

/* Its members are plain bytes and numbers, because it is stored as it stands. */
struct job_state {
	uint32_t job;
	uint32_t told;		 /* a bit for each topic */
	uint8_t refused_run;	 /* the run that the prolog could not take off this node, or not yet; 0 for none */
	char mode[19];		 /* the option as the prolog saw it */
	char moved[REASON_SIZE]; /* why the job was requeued off another node */
};
