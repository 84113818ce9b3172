#include "slurm/jobs.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "slurm/cluster.h"
#include "slurm/compat.h"
#include "slurm/spare_nodes.h"

#define EXCLUSION_TRIES 8
#define EXCLUSION_PAUSE 100

/* The answer for an array's or a heterogeneous job's first id holds all their parts. The caller frees *all. */
static const slurm_job_info_t *load(uint32_t id, job_info_msg_t **all, struct error *error)
{
	*all = NULL;
	if (compat_result(slurm_load_job(all, COMPAT_JOB(id), SHOW_ALL), "load the job", error) < 0)
		return NULL;
	for (uint32_t i = 0; i < (*all)->record_count; i++)
		if (COMPAT_INFO_ID(&(*all)->job_array[i]) == id)
			return &(*all)->job_array[i];
	error_set(error, "the controller does not have the job");
	return NULL;
}

static bool is_in_state(const slurm_job_info_t *info, enum job_states state)
{
	return (info->job_state & JOB_STATE_BASE) == state;
}

/*
 * To ask whether a script has started would leave it free to start a moment later. So only a promise counts: this
 * is the script's own node, or the controller is waiting for this prolog. For a heterogeneous job it waits for the
 * first component's prologs alone.
 */
static bool is_held_back(const struct job *job, const slurm_job_info_t *info, const struct cluster *cluster)
{
	if (job->facts.on_batch_host)
		return true;
	if (info->state_reason != WAIT_PROLOG)
		return false;
	return job->facts.batch ? cluster->holds_script && job->id == job->leader : cluster->holds_steps;
}

static void describe(struct job *job, const slurm_job_info_t *info, const slurm_job_info_t *leader,
		     const char *node, const struct cluster *cluster)
{
	text_copy(job->comment, sizeof(job->comment), leader->comment ? leader->comment : "");
	if (is_in_state(info, JOB_RUNNING))
		job->size = (struct job_size){ info->num_nodes, info->num_cpus };
	job->facts = (struct job_facts){
		.running = is_in_state(info, JOB_RUNNING),
		.requeued = is_in_state(info, JOB_PENDING),
		.batch = leader->batch_flag != 0,
		.requeueable = leader->requeue && info->requeue,
		.multi_node = job->size.nodes > 1 || info->het_job_id,
		.on_batch_host = leader->batch_flag && info == leader && info->batch_host &&
				 strcmp(info->batch_host, node) == 0,
		.moves = comment_moves(job->comment, leader->restart_cnt),
	};
	job->facts.held_back = is_held_back(job, info, cluster);
}

int jobs_load(struct job *job, const char *node, bool ask_avoidance, struct error *error)
{
	job_info_msg_t *own = NULL, *leading = NULL;
	const slurm_job_info_t *info = NULL, *leader = NULL;
	struct cluster cluster;
	int avoids = 0;

	if (cluster_load(&cluster, error) == 0)
		info = load(job->id, &own, error);
	if (info) {
		job->leader = info->het_job_id ? info->het_job_id : job->id;
		leader = job->leader == job->id ? info : load(job->leader, &leading, error);
	}
	if (leader) {
		describe(job, info, leader, node, &cluster);
		if (ask_avoidance && job->facts.batch)
			avoids = spare_nodes_suffice(info, job->size, node, error);
		job->facts.can_avoid_node = avoids > 0;
	}
	slurm_free_job_info_msg(own);
	slurm_free_job_info_msg(leading);
	return leader && avoids >= 0 ? 0 : -1;
}

int jobs_update(uint32_t id, const char *comment, const char *exclusions, struct error *error)
{
	job_desc_msg_t message;

	slurm_init_job_desc_msg(&message);
	COMPAT_UPDATE_ID(&message) = id;
	message.comment = (char *)comment;
	message.exc_nodes = (char *)exclusions;
	return compat_result(slurm_update_job(&message), "update the job", error);
}

int jobs_requeue(const struct job *job, struct error *error)
{
	/* Without JOB_RUNNING, a job that was cancelled a moment ago would come back to life. */
	int result = compat_result(slurm_requeue(COMPAT_JOB(job->leader), JOB_RUNNING), "requeue the job", error);

	return result < 0 && errno == ESLURM_JOB_PENDING ? 0 : result;
}

/* Returns 1 if it changed the list, 0 if that was not needed or not safe, or -1. */
static int add_exclusion(const struct job *job, const char *node, struct error *error)
{
	job_info_msg_t *all;
	const slurm_job_info_t *info = load(job->id, &all, error);
	int result = info ? 0 : -1;
	char *merged;

	if (info && is_in_state(info, JOB_PENDING) && !spare_nodes_listed(info->exc_nodes, node))
		result = spare_nodes_suffice(info, job->size, node, error);
	if (result > 0) {
		const char *old = info->exc_nodes ? info->exc_nodes : "";

		if (asprintf(&merged, "%s%s%s", old, old[0] ? "," : "", node) < 0) {
			result = error_set(error, "out of memory");
		} else {
			result = jobs_update(job->id, NULL, merged, error) < 0 ? -1 : 1;
			free(merged);
		}
	}
	slurm_free_job_info_msg(all);
	return result;
}

/* A list replaces the old one, so another node that adds itself at the same moment can take this one out again. */
int jobs_exclude(const struct job *job, const char *node, struct error *error)
{
	int result = 0;

	for (int tries = 0; tries < EXCLUSION_TRIES && (result = add_exclusion(job, node, error)) > 0; tries++)
		clock_sleep(EXCLUSION_PAUSE + clock_uptime() % EXCLUSION_PAUSE);
	return result < 0 ? -1 : 0;
}

int jobs_notify(uint32_t job, const char *text, struct error *error)
{
	return compat_result(slurm_notify_job(COMPAT_JOB(job), (char *)text), "notify the job", error);
}

int jobs_end(const struct job *job, const char *text, struct error *error)
{
	/* The controller sends the text and the job's end side by side, and srun stops listening at the end. */
	if (!job->facts.batch && jobs_notify(job->leader, text, error) == 0)
		clock_sleep(SECOND);

	/* A kill would leave it CANCELLED with exit code 0, as if its user had changed their mind. */
	return compat_result(compat_complete_job(job->leader, W_EXITCODE(EXIT_FAILURE, 0)), "end the job", error);
}

/* A step may span any of a heterogeneous job's components, and has the same id in each. */
int jobs_kill_step(uint32_t job, uint32_t step, struct error *error)
{
	job_info_msg_t *own, *all = NULL;
	const slurm_job_info_t *info = load(job, &own, error);
	int result = compat_result(compat_kill_step(job, step, SIGKILL), "kill the step", error);

	if (info && info->het_job_id && load(info->het_job_id, &all, error))
		for (uint32_t i = 0; i < all->record_count; i++)
			if (compat_kill_step(COMPAT_INFO_ID(&all->job_array[i]), step, SIGKILL) == SLURM_SUCCESS)
				result = 0;
	slurm_free_job_info_msg(own);
	slurm_free_job_info_msg(all);
	return result;
}
