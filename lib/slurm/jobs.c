#include "slurm/jobs.h"

#include <signal.h>
#include <sys/wait.h>

#include "slurm/job_info.h"
#include "slurm/node_set.h"

slurm_job_info_t *job_info_load(uint32_t id, job_info_msg_t **all, struct error *error)
{
	*all = NULL;
	if (compat_result(slurm_load_job(all, COMPAT_JOB(id), SHOW_ALL | SHOW_LOCAL), "load the job", error) < 0)
		return NULL;
	for (uint32_t i = 0; i < (*all)->record_count; i++)
		if (COMPAT_INFO_ID(&(*all)->job_array[i]) == id)
			return &(*all)->job_array[i];
	error_set(error, "the controller does not have the job");
	return NULL;
}

job_desc_msg_t job_info_blank_update(uint32_t id)
{
	job_desc_msg_t update;

	slurm_init_job_desc_msg(&update);
	COMPAT_UPDATE_ID(&update) = id;
	return update;
}

int job_info_update(job_desc_msg_t *update, struct error *error)
{
	return compat_result(slurm_update_job(update), "update the job", error);
}

#define SCRIPT_PATIENCE (5 * SECOND)

static void describe(struct job *job, const slurm_job_info_t *info, const slurm_job_info_t *leader,
		     const char *node)
{
	uint32_t state = info->job_state & JOB_STATE_BASE;

	job->restarts = leader->restart_cnt;
	job->nodes = info->num_nodes;
	job->time_limit = leader->time_limit * MINUTE;
	job->is_batch = leader->batch_flag != 0;
	job->is_multi_node = info->num_nodes > 1 || info->het_job_id;
	job->is_requeueable = !(leader->bitflags & CRON_JOB) && leader->requeue && info->requeue;

	job->is_pending = state == JOB_PENDING;
	job->is_completing = info->job_state & JOB_COMPLETING;
	job->is_suspended = state == JOB_SUSPENDED;
	job->is_over = state != JOB_RUNNING && !job->is_suspended;
	job->is_held = leader->state_reason == WAIT_HELD || leader->state_reason == WAIT_HELD_USER;
	job->has_priority = info->priority;
	job->resumed = info->suspend_time;
	job->start = info->start_time;
	job->end = job->is_over ? info->end_time : 0;

	/* Of a job that is completing, only the nodes that are still busy with it are listed. */
	job->is_here = !job->is_pending && (job->is_completing || node_set_has(info->nodes, node));
	job->starts_here =
		job->is_batch && info == leader && info->batch_host && strcmp(info->batch_host, node) == 0;
	text_copy(job->comment, sizeof(job->comment), leader->comment ? leader->comment : "");
	text_copy(job->admin_comment, sizeof(job->admin_comment),
		  leader->admin_comment ? leader->admin_comment : "");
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
			job->awaits_prolog |= part->state_reason == WAIT_PROLOG;
	}
	slurm_free_job_info_msg(own);
	slurm_free_job_info_msg(leading);
	return leader ? 0 : -1;
}

static struct component describe_component(const slurm_job_info_t *info)
{
	uint32_t state = info->job_state & JOB_STATE_BASE;

	return (struct component){
		.id = COMPAT_INFO_ID(info),
		.nodes = info->nodes,
		.required = info->req_nodes,
		.excluded = info->exc_nodes,
		.begin = info->eligible_time,
		.is_pending = state == JOB_PENDING,
		.is_completing = info->job_state & JOB_COMPLETING,
		.has_ended = state > JOB_SUSPENDED && !(info->job_state & JOB_COMPLETING),
		.is_unplaceable =
			state == JOB_PENDING && !info->priority && info->state_reason == FAIL_BAD_CONSTRAINTS,
		.prefers = info->prefer && info->prefer[0],
	};
}

int components_load(struct components *components, uint32_t id, struct error *error)
{
	job_info_msg_t *all;
	bool is_loaded = job_info_load(id, &all, error);

	*components = (struct components){ .answer = all };
	if (!is_loaded) {
		components->is_forgotten = all || errno == ESLURM_INVALID_JOB_ID;
		return -1;
	}
	for_each_component(part, all, id)
		if (!ARRAY_PUSH(components->items, components->count, describe_component(part)))
			return error_set(error, "out of memory");
	return 0;
}

void components_free(struct components *components)
{
	slurm_free_job_info_msg(components->answer);
	free(components->items);
}

int components_exclude(uint32_t id, const char *nodes, struct error *error)
{
	job_desc_msg_t update = job_info_blank_update(id);

	update.exc_nodes = (char *)nodes;
	return job_info_update(&update, error);
}

int components_prefer_nothing(uint32_t id, struct error *error)
{
	job_desc_msg_t update = job_info_blank_update(id);

	update.prefer = "";
	return job_info_update(&update, error);
}

int components_begin_at(uint32_t id, int64_t time, struct error *error)
{
	job_desc_msg_t update = job_info_blank_update(id);

	update.begin_time = time;
	return job_info_update(&update, error);
}

/* A requeue leaves such a job held. The suspension may have come since the job was loaded. */
static bool was_suspended_by_admin(const struct job *job)
{
	struct job now;

	/* The end of the leader's own prolog erases the sign of a hold, which would then look the same. */
	if (!job->has_priority || job->id != job->leader)
		return job->is_suspended && !job->has_priority && !job->is_held;
	return jobs_load(&now, job->leader, "", IGNORED) == 0 && now.is_pending && !now.has_priority &&
	       !now.is_held;
}

int jobs_requeue(const struct job *job, bool *is_ours, struct error *error)
{
	job_desc_msg_t release = job_info_blank_update(job->leader);

	/* Without JOB_RUNNING, a job that was cancelled a moment ago would come back to life. */
	*is_ours =
		compat_result(slurm_requeue(COMPAT_JOB(job->leader), JOB_RUNNING), "requeue the job", error) == 0;
	if (!*is_ours && errno != ESLURM_JOB_PENDING)
		return -1;
	release.priority = INFINITE;
	return was_suspended_by_admin(job) ? job_info_update(&release, error) : 0;
}

int jobs_notify(uint32_t job, const char *text, struct error *error)
{
	return compat_result(slurm_notify_job(COMPAT_JOB(job), (char *)text), "notify the job", error);
}

/* Slurm drops a message for a script that has yet to be launched. */
static void await_script(uint32_t job)
{
	slurm_step_id_t id = compat_step(job, SLURM_BATCH_SCRIPT);
	job_info_msg_t *all;
	const slurm_job_info_t *info = job_info_load(job, &all, IGNORED);

	for (int64_t deadline = clock_uptime() + SCRIPT_PATIENCE;
	     info && info->batch_host && clock_uptime() < deadline;) {
		job_step_pids_response_msg_t *pids = NULL;
		int result = slurm_job_step_get_pids(&id, info->batch_host, &pids);

		slurm_job_step_pids_response_msg_free(pids);
		clock_sleep(SECOND / 4);
		if (result == SLURM_SUCCESS)
			break;
	}
	slurm_free_job_info_msg(all);
}

/* The controller sends the text and the job's end side by side, and nobody listens after the end. */
void jobs_notify_last(const struct job *job, const char *text)
{
	if (job->is_batch)
		await_script(job->leader);
	/* If this fails, the log and the job's comment have it too. */
	if (jobs_notify(job->leader, text, IGNORED) == 0)
		clock_sleep(SECOND);
}

int jobs_end(const struct job *job, const char *text, struct error *error)
{
	jobs_notify_last(job, text);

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
bool jobs_kill_step(uint32_t job, uint32_t step)
{
	job_info_msg_t *own, *all = NULL;
	/* If this fails, the step is looked for in this job alone. */
	const slurm_job_info_t *info = job_info_load(job, &own, IGNORED);
	bool found = false;

	if (info && info->het_job_id && job_info_load(info->het_job_id, &all, IGNORED))
		for (uint32_t i = 0; i < all->record_count; i++)
			found |= kill_if_there(COMPAT_INFO_ID(&all->job_array[i]), step);
	else
		found = kill_if_there(job, step);
	slurm_free_job_info_msg(own);
	slurm_free_job_info_msg(all);
	return found;
}
