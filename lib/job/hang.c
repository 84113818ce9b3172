/* --ib-check=requeue,hang=TIME. The health check watches the traffic of such jobs, and restarts one that hangs. */
#include "job/job.h"
#include "job/silence.h"
#include "slurm/cluster.h"
#include "state/job_file.h"
#include "state/node_jobs.h"
#include "util/log.h"
#include "util/wall_clock.h"

/* The controller's clock dates a suspension, and may be this many seconds behind ours. */
#define CLOCK_SKEW 15

/* Saves what the review has changed, unless a new run of the job has begun since its state was read. */
static void save(const struct job_state *read)
{
	struct job_file file;

	job_file_open(&file, read->job, IGNORED);
	if (job_file_begin(&file)->began == read->began) {
		file.state.hang = read->hang;
		file.state.traffic = read->traffic;
	}
	job_file_commit(&file, IGNORED); /* if this fails, the silence starts anew */
	job_file_close(&file);
}

/* Moves the start of the silence past the job's last suspension. Returns whether it is still long enough. */
static bool is_silent_since_resumed(const struct job *job, struct job_state *state)
{
	struct traffic *traffic = &state->traffic;
	int64_t resumed = clock_uptime() - (wall_clock_now() - job->resumed - CLOCK_SKEW) * SECOND;

	if (job->is_suspended || resumed >= traffic->read_at)
		silence_forget(state);
	else
		traffic->since = MAX(traffic->since, resumed);
	return traffic->read_at - traffic->since >= state->hang;
}

/* At the job's first reading, so that its user does not rely on what cannot work. */
static void tell_if_blind(const struct job_state *state, const struct check *check)
{
	char text[NODE_NAME_SIZE + 128];

	if (state->traffic.counters || !check->snapshot->listed || check->snapshot->abandoned)
		return;
	text_format(text, sizeof(text), "ib-check: %s: hang= cannot watch this node, as a port counts no traffic",
		    check->node);
	log_line(LOG_NOTICE, "cannot tell whether the job hangs, as a port counts no traffic");
	jobs_notify(state->job, text, IGNORED); /* the log has it too */
}

/* The controller is asked only if the job seems to hang, or to have left. */
static int review(struct job_state *state, const struct check *check, struct error *error)
{
	bool is_first = !state->traffic.read_at;
	bool has_hung = silence_take(state, check->snapshot, check->probed_at,
				     node_jobs_has_other(state->job, state->traffic.read_at));
	struct job job;

	cluster_connect();
	if (is_first)
		tell_if_blind(state, check);
	if (!has_hung && node_jobs_has_step(state->job))
		return 0;
	if (jobs_load(&job, state->job, check->node, error) < 0 && !job.is_forgotten)
		return -1;
	if (job.is_over || !job.is_here) {
		state->hang = 0;
	} else if (has_hung && state->fault_at >= job.start && is_silent_since_resumed(&job, state)) {
		if (restart_hung_job(&job, check->node, state, error) < 0)
			return -1;
		state->hang = 0;
	}
	return 0;
}

void hang_review(uint32_t job, const struct check *check)
{
	struct job_state state = restart_find_fault(job, check);
	struct error error;

	log_open(check->node, job);
	if (state.hang && review(&state, check, &error) < 0)
		log_line(LOG_NOTICE, "will look later whether the job hangs: %s", error.text);
	save(&state);
	log_open(check->node, 0);
}
