#include "slurm/jobs.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "slurm/job_info.h"
#include "slurm/job_notes.h"
#include "util/log.h"

static bool is_in_state(const slurm_job_info_t *info, enum job_states state)
{
	return (info->job_state & JOB_STATE_BASE) == state;
}

static void describe(struct job *job, const slurm_job_info_t *info, const slurm_job_info_t *leader,
		     const char *node)
{
	const char *notes = job_info_notes(leader);

	job->restarts = leader->restart_cnt;
	job->is_over = !is_in_state(info, JOB_RUNNING) && !is_in_state(info, JOB_SUSPENDED);
	job->nodes = info->num_nodes;
	job->start = info->start_time;
	job->end = job->is_over ? info->end_time : 0;

	/* Of a job that is completing, only the nodes that are still busy with it are listed. */
	job->is_here = !is_in_state(info, JOB_PENDING) &&
		       (info->job_state & JOB_COMPLETING || job_info_lists(info->nodes, node));
	job->has_enough_events = info->admin_comment && strlen(info->admin_comment) > ROOM_FOR_EVENTS;
	job->is_cron = leader->bitflags & CRON_JOB;
	job->is_in_prolog = info->state_reason == WAIT_PROLOG;
	text_copy(job->notes, sizeof(job->notes), notes);
	job->facts = (struct job_facts){
		/* A job that an admin has suspended has no priority, so a requeue would leave it held. */
		.running = !job->is_over && (is_in_state(info, JOB_RUNNING) || info->priority),
		.suspended = is_in_state(info, JOB_SUSPENDED),
		.batch = leader->batch_flag != 0,
		.requeueable = !job->is_cron && leader->requeue && info->requeue,
		.multi_node = info->num_nodes > 1 || info->het_job_id,
		.on_first_node = leader->batch_flag && info == leader && info->batch_host &&
				 strcmp(info->batch_host, node) == 0,
		.moves = comment_count(notes, JOB_NOTE_MOVED, job->restarts),
	};
}

int jobs_load(struct job *job, uint32_t id, const char *node, struct error *error)
{
	job_info_msg_t *own, *leading = NULL;
	const slurm_job_info_t *info = job_info_load(id, &own, error), *leader = NULL;

	*job = (struct job){ .id = id, .is_forgotten = !info && (own || errno == ESLURM_INVALID_JOB_ID) };
	if (info) {
		job->leader = info->het_job_id ? info->het_job_id : id;
		leader = job->leader == id ? info : job_info_load(job->leader, &leading, error);
	}
	if (leader) {
		describe(job, info, leader, node);
		for_each_component(part, leading ? leading : own, job->leader)
			job->has_prolog_running |= part->state_reason == WAIT_PROLOG;
	}
	slurm_free_job_info_msg(own);
	slurm_free_job_info_msg(leading);
	return leader ? 0 : -1;
}

/* Sets Requeue= in those of the job's components that were loaded without it. */
static int set_requeue(const job_info_msg_t *parts, uint32_t leader, bool allowed, struct error *error)
{
	int result = 0;

	for_each_component(part, parts, leader) {
		job_desc_msg_t update = job_info_blank_update(COMPAT_INFO_ID(part));

		update.requeue = allowed;
		if (!part->requeue && job_info_update(&update, error) < 0)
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
