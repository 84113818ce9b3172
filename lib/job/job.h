/* What the worker does for a job, from its prolog to its end. */
#pragma once

#include <stdio.h>

#include "check/check.h"
#include "job/placement.h"
#include "model/job_state.h"

/* The prolog, on a node that is not sound or has news for the controller. A failure leaves the job to run. */
void prolog_run(void);

/* What the prolog must know of slurm.conf and plugstack.conf, without a call to the controller. */
struct site_files {
	/* The mode is for a job that brings none, as from slurmrestd. `hold` is 0 if the plugin is missing. */
	struct plugin_arguments plugin;
	int64_t message_timeout; /* how long one call to the controller can take */
	int64_t prolog_timeout;	 /* after which Slurm kills a prolog, and drains its node */
};

/* `slurm_conf` is slurmd's, or NULL. */
struct site_files site_files_read(const char *slurm_conf);

/* Tries a controller that fails again until `last_try`, an uptime. The state gets what the steps must know. */
int move_job(struct job_state *state, enum mode_kind mode, const struct node_facts *node, int64_t last_try,
	     struct error *error);

/* Every requeue of ours goes through this. On Slurm 22.05 it leaves a worker behind that runs the next function. */
int requeue_safely(const struct job *job, struct error *error);
void requeue_delay_start(uint32_t job);

/* How long a script waits for its other nodes' prologs, at most. `hold` is the plugin's argument. */
int64_t wait_limit(int64_t hold, const struct job *job);

/* Returns whether the script may start, which it may unless this run of the job is over. */
bool wait_for_prologs(uint32_t id, int64_t hold);

/* Logs a refused step, and ends it on its other nodes. */
int refusal_end_step(uint32_t job, const char *step, const char *why);

/* Ends the job's refusal on this node if the controller says that another run has begun. */
int refusal_review(uint32_t id, struct error *error);

/* Before a check at the end of a step: whether a restart may depend on it. If so, it gets more time. */
bool restart_awaits_check(uint32_t job);

/* After a check: keeps a link loss or a failure that has come during the job's run. Returns the job's state. */
struct job_state restart_find_fault(uint32_t job, const struct check *check);

/* The same in the check step, where it answers the job's first node. */
void restart_answer(uint32_t job, const struct check *check, FILE *answer);

/* After the script has failed on this node. Tells the job's output what it does, unless no node had a fault. */
int restart_failed_job(uint32_t id, const char *node, FILE *output, struct error *error);

/* After this node has found the job to hang. Tells the job what it does. Fails if that is worth another try. */
int restart_hung_job(const struct job *job, const char *node, const struct job_state *state, struct error *error);

/* Requeues a job that has asked this node to move it off some of its nodes, as `pingpong --requeue` does. */
int restart_on_request(uint32_t id, const char *node, const char *faulty, const char *why, struct error *error);

/* After a check that has read the ports' traffic. */
void hang_review(uint32_t job, const struct check *check);
