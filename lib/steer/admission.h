/* Whether a step may start on this node, and what its user should hear. */
#pragma once

#include "model/job_state.h"
#include "model/record.h"

/* The kernel's default since 5.16, with which small jobs do run. Nothing at or above it is called too low. */
#define LEAST_MEMLOCK (UINT64_C(8) << 20)

#define GATE_LINE_SIZE 720

struct gate_step {
	enum mode_kind mode;
	bool is_batch;
	bool multi_node_job, multi_node_step;
	uint64_t memlock;			      /* the limit that its tasks will have, in bytes */
	const char *library_path;		      /* LD_LIBRARY_PATH, or NULL */
	bool may_raise_memlock, may_change_libraries; /* a script of the step's could yet change those two */
};

struct gate {
	char refusal[GATE_LINE_SIZE]; /* empty if the step may start */
	uint32_t topics;	      /* a bit for each line there is to tell */
	char lines[TOPIC_COUNT][GATE_LINE_SIZE];
};

/* Marks a topic as one to tell, and returns its line to fill, of GATE_LINE_SIZE. */
char *gate_add_line(struct gate *gate, enum topic topic);

/* Whether the prolog has refused the job here, and the node has not been mended since. */
bool gate_keeps_refusal(const struct record *record, const struct job_state *job_state);

/* Whether the step starts with a limit or a library path that is wrong, unless its script puts it right. */
bool gate_finds_mistake(const struct record *record, const struct gate_step *step);

void gate_decide(const struct record *record, const struct job_state *job_state, const struct gate_step *step,
		 struct gate *gate);
