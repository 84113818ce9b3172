#include "slurm/jobs.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "slurm/cluster.h"
#include "slurm/job_info.h"
#include "slurm/spare_nodes.h"
#include "util/log.h"

#define EXCLUSION_TRIES 8
#define EXCLUSION_PAUSE 100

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

/* A job that an admin has suspended has no priority, so a requeue would leave it held. */
static bool is_running(const slurm_job_info_t *info)
{
	return is_in_state(info, JOB_RUNNING) || (is_in_state(info, JOB_SUSPENDED) && info->priority);
}

static bool is_component(const slurm_job_info_t *info, uint32_t leader)
{
	return COMPAT_INFO_ID(info) == leader || info->het_job_id == leader;
}

/* `parts` is the answer for the leader. */
static struct job_size size_of(const struct job *job, const slurm_job_info_t *info, const job_info_msg_t *parts)
{
	struct job_size size =
		is_running(info) ? (struct job_size){ info->num_nodes, info->num_cpus, 0 } : job->size;

	for (const slurm_job_info_t *part = parts->job_array; part < parts->job_array + parts->record_count; part++)
		if (is_component(part, job->leader) && COMPAT_INFO_ID(part) != job->id &&
		    strcmp(part->partition, info->partition) == 0)
			size.other_nodes += part->num_nodes;
	return size;
}

/* libslurm leaves the patterns that it does not know as they are. */
static void find_output(slurm_job_info_t *leader, struct job_output *output)
{
	*output = (struct job_output){ .user = leader->user_id, .group = leader->group_id };
	if (leader->batch_flag)
		(leader->std_err ? slurm_get_job_stderr : slurm_get_job_stdout)(output->path.text, PATH_MAX,
										leader);
	if (strpbrk(output->path.text, "%\\"))
		output->path.text[0] = '\0';
}

static void describe(struct job *job, const slurm_job_info_t *info, const slurm_job_info_t *leader,
		     const char *node, const struct cluster *cluster)
{
	/* A requeue puts a scrontab job off until its next turn, so this one would be lost. */
	bool is_cron = leader->bitflags & CRON_JOB;

	text_copy(job->comment, sizeof(job->comment), leader->comment ? leader->comment : "");
	job->restarts = leader->restart_cnt;
	job->facts = (struct job_facts){
		.running = is_running(info),
		.suspended = is_in_state(info, JOB_SUSPENDED),
		.requeued = is_in_state(info, JOB_PENDING),
		.batch = leader->batch_flag != 0,
		.requeueable = !is_cron && leader->requeue && info->requeue,
		.requeue_forced = !is_cron && cluster->forces_requeue,
		.multi_node = job->size.nodes > 1 || info->het_job_id,
		.on_batch_host = leader->batch_flag && info == leader && info->batch_host &&
				 strcmp(info->batch_host, node) == 0,
		.stranded = cluster->holds_script && !is_cron && info == leader && info->batch_flag &&
			    info->state_reason == WAIT_PROLOG && info->start_time < cluster->started,
		.moves = job_info_moves(leader, job->restarts),
	};
	job->facts.held_back = is_held_back(job, info, cluster);
}

int jobs_load(struct job *job, const char *node, bool ask_avoidance, struct error *error)
{
	job_info_msg_t *own = NULL, *leading = NULL;
	slurm_job_info_t *info = NULL, *leader = NULL;
	struct cluster cluster;
	int avoids = 0;

	if (cluster_load(&cluster, error) == 0)
		info = job_info_load(job->id, &own, error);
	if (info) {
		job->leader = info->het_job_id ? info->het_job_id : job->id;
		leader = job->leader == job->id ? info : job_info_load(job->leader, &leading, error);
	}
	if (leader) {
		job->size = size_of(job, info, leading ? leading : own);
		describe(job, info, leader, node, &cluster);
		find_output(leader, &job->output);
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
	job_desc_msg_t update = job_info_blank_update(id);

	update.comment = (char *)comment;
	update.exc_nodes = (char *)exclusions;
	return job_info_update(&update, error);
}

/* Sets Requeue= in those of the job's components that were loaded without it. */
static int set_requeue(const job_info_msg_t *parts, uint32_t leader, bool allowed, struct error *error)
{
	int result = 0;

	for (const slurm_job_info_t *part = parts->job_array; part < parts->job_array + parts->record_count;
	     part++) {
		job_desc_msg_t update = job_info_blank_update(COMPAT_INFO_ID(part));

		update.requeue = allowed;
		if (is_component(part, leader) && !part->requeue && job_info_update(&update, error) < 0)
			result = -1;
	}
	return result;
}

/* Slurm's own way past --no-requeue, the flag JOB_LAUNCH_FAILED, would leave the job held. */
int jobs_requeue(const struct job *job, struct error *error)
{
	job_info_msg_t *parts;
	struct error unrestored;

	if (!job_info_load(job->leader, &parts, error)) {
		slurm_free_job_info_msg(parts);
		return -1;
	}
	int result = set_requeue(parts, job->leader, true, error);

	/* Without JOB_RUNNING, a job that was cancelled a moment ago would come back to life. */
	if (result == 0 &&
	    compat_result(slurm_requeue(COMPAT_JOB(job->leader), JOB_RUNNING), "requeue the job", error) < 0 &&
	    errno != ESLURM_JOB_PENDING)
		result = -1;
	if (set_requeue(parts, job->leader, false, &unrestored) < 0 && result == 0)
		log_failure(unrestored.text);
	slurm_free_job_info_msg(parts);
	return result;
}

/* Returns 1 if it changed the list, 0 if that was not needed or not safe, or -1. */
static int add_exclusion(const struct job *job, const char *node, struct error *error)
{
	job_info_msg_t *all;
	const slurm_job_info_t *info = job_info_load(job->id, &all, error);
	int result = info ? 0 : -1;
	job_desc_msg_t update = job_info_blank_update(job->id);

	if (info && is_in_state(info, JOB_PENDING) && !spare_nodes_listed(info->exc_nodes, node))
		result = spare_nodes_suffice(info, job->size, node, error);
	if (result > 0) {
		const char *old = info->exc_nodes ? info->exc_nodes : "";

		if (asprintf(&update.exc_nodes, "%s%s%s", old, old[0] ? "," : "", node) < 0) {
			result = error_set(error, "out of memory");
		} else {
			result = job_info_update(&update, error) < 0 ? -1 : 1;
			free(update.exc_nodes);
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

/*
 * Returns whether the step was there. The kill does not tell: under stepmgr it succeeds for a step that is gone,
 * and it fails while the job is suspended.
 */
static bool kill_if_there(uint32_t job, uint32_t step)
{
	slurm_step_id_t id = compat_step(job, step);
	slurm_step_layout_t *layout = slurm_job_step_layout_get(&id);

	if (!layout)
		return false;
	slurm_job_step_layout_free(layout);
	compat_kill_step(job, step, SIGKILL);
	return true;
}

/* A step may span any of a heterogeneous job's components, and has the same id in each. */
int jobs_kill_step(uint32_t job, uint32_t step, struct error *error)
{
	job_info_msg_t *own, *all = NULL;
	const slurm_job_info_t *info = job_info_load(job, &own, error);
	bool found = false;

	if (info && info->het_job_id && job_info_load(info->het_job_id, &all, error))
		for (uint32_t i = 0; i < all->record_count; i++)
			found |= kill_if_there(COMPAT_INFO_ID(&all->job_array[i]), step);
	else
		found = kill_if_there(job, step);
	slurm_free_job_info_msg(own);
	slurm_free_job_info_msg(all);
	return found ? 0 : error_set(error, "the step is gone");
}
