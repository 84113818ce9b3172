#include "job/starting_job.h"

#include "model/remark.h"
#include "state/job_file.h"
#include "state/node_jobs.h"
#include "util/log.h"
#include "util/wall_clock.h"

void starting_job_take_mode(struct starting_job *job, struct mode mode)
{
	job->mode = mode;
	job->has_mode = true;
	job->state.may_restart = mode.requeue;
	text_copy(job->state.mode, sizeof(job->state.mode), mode_spelling(mode).text);
	job->state.hang = mode.hang;
}

int starting_job_read(struct starting_job *job, struct error *error)
{
	const char *option = getenv("SPANK_" MODE_VARIABLE), *comment = getenv("SLURM_JOB_COMMENT");
	uint32_t id = text_id(getenv("SLURM_JOB_ID"));
	unsigned restarts = text_id(getenv("SLURM_JOB_RESTART_COUNT"));
	struct mode mode = { 0 };

	*job = (struct starting_job){
		.lacks_remark = restarts && comment && !remark_fits(comment),
		.state.job = id < FIRST_UNALLOCATED_JOB ? id : 0,
	};
	job->state.turned_away = restarts ? job_file_read(job->state.job).turned_away : 0;
	remark_why_requeued(comment, restarts, job->state.moved);
	if (option && mode_parse(option, &mode, error) < 0)
		return -1;
	if (option)
		starting_job_take_mode(job, mode);
	return 0;
}

void starting_job_save(const struct starting_job *job)
{
	struct job_file file;
	struct error error;

	if (!job->state.job)
		return;
	if (job_file_open(&file, job->state.job, &error) == 0)
		*job_file_begin(&file) = job->state;
	if (file.fd < 0 || job_file_commit(&file, &error) < 0)
		log_failure(error.text);
	job_file_close(&file);
}

void starting_job_finish(struct starting_job *job)
{
	job->state.began = wall_clock_now();
	starting_job_save(job);
	if (job->state.job)
		node_jobs_add(job->state.job);
}
