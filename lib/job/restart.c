/*
 * --ib-check=requeue. Each node keeps, in the job's state, the latest link fault that it has had in this run. If
 * the script fails, its node asks the others by the check step, and requeues the job without those that had one.
 */
#include <inttypes.h>

#include "job/job.h"
#include "job/loan.h"
#include "slurm/cluster.h"
#include "slurm/node_set.h"
#include "state/job_file.h"
#include "util/log.h"
#include "util/wall_clock.h"
#include "util/worker.h"

#define STEP_PATIENCE (30 * SECOND) /* for a sick node's check, and well within UnkillableStepTimeout */
#define TIME_TO_RESTART MINUTE
#define CONTROLLER_PATIENCE (30 * SECOND) /* for one that does not answer; enough for it to be restarted */

/* Each restart needs a new fault, so this only ends a loop. Slurm's count takes in moves and preemptions too. */
#define MOST_RESTARTS 100

/* The link faults of a job's run. */
struct faults {
	char *nodes; /* a hostlist, or NULL for none */
	char first_node[NODE_NAME_SIZE], first_text[REASON_SIZE];
};

bool restart_awaits_check(uint32_t job)
{
	if (!job_file_read(job).may_restart)
		return false;
	worker_extend(STEP_PATIENCE - STEP_TIME_LIMIT);
	return true;
}

/* An event from the run's first second counts only if it lists the job, which the prolog's own check does not. */
static bool is_found_in_run(const struct link_event *event, const struct job_state *state)
{
	for (size_t i = 0; i < EVENT_JOBS; i++)
		if (event->jobs[i] == state->job && event->before == state->began)
			return true;
	return event->before > state->began;
}

static void find_fault(const struct check *check, struct job_state *state)
{
	for_each_logged(logged, &check->history.log) {
		const struct link_event *event = &logged->event;
		int64_t at = state->began ? event->before : event->after;
		char text[EVENT_TEXT_SIZE];

		if (event->kind != EVENT_LOSS || !is_found_in_run(event, state) || at <= state->fault_at)
			continue;
		link_event_describe(event, wall_clock_between(event->after, event->before).text, text);
		text_copy(state->fault, sizeof(state->fault), text);
		state->fault_at = at;
	}
	if (check->record.severity == SEVERITY_FAIL && !state->began_on_fault) {
		text_copy(state->fault, sizeof(state->fault), check->record.summary);
		state->fault_at = wall_clock_now();
	}
}

struct job_state restart_find_fault(uint32_t job, const struct check *check)
{
	struct job_file file;

	job_file_open(&file, job, IGNORED);
	find_fault(check, job_file_begin(&file));
	job_file_commit(&file, IGNORED); /* if this fails, the next check finds a loss again */
	job_file_close(&file);
	return file.state;
}

void restart_answer(uint32_t job, const struct check *check, FILE *answer)
{
	struct job_state state = restart_find_fault(job, check);

	if (state.fault_at)
		fprintf(answer, CHECK_STEP_FAULT "%s %" PRId64 " %s\n", check->node, state.fault_at, state.fault);
}

/* A node can still have the fault of an earlier run, as the slurmd of 22.05 sometimes skips a prolog. */
static void add_fault(struct faults *faults, const struct job *job, const char *node, int64_t at, const char *text)
{
	char *earlier = faults->nodes;

	if (at < job->start)
		return;
	if (!earlier) {
		text_clean(faults->first_node, sizeof(faults->first_node), node);
		text_clean(faults->first_text, sizeof(faults->first_text), text);
	}
	faults->nodes = node_set_join(earlier, node);
	free(earlier);
}

static void ask_other_nodes(const struct job *job, struct faults *faults)
{
	struct error error;
	char *answers;

	if (check_step_ask(job, NULL, NULL, clock_uptime() + STEP_PATIENCE, &answers, &error) < 0)
		log_line(LOG_NOTICE, "may not have checked all the job's nodes, as %s", error.text);
	for (char *rest = answers, *line; (line = strsep(&rest, "\n"));) {
		char *answer = strstr(line, CHECK_STEP_FAULT),
		     *words = answer ? answer + strlen(CHECK_STEP_FAULT) : NULL;
		const char *node = strsep(&words, " "), *at = strsep(&words, " ");

		if (node && words && !strpbrk(node, "[,"))
			add_fault(faults, job, node, text_number(at, 10), words);
	}
	free(answers);
}

static int await_controller(struct job *job, uint32_t id, const char *node, struct error *error)
{
	for (int64_t deadline = clock_uptime() + CONTROLLER_PATIENCE; jobs_load(job, id, node, error) < 0;) {
		if (job->is_forgotten || clock_uptime() >= deadline)
			return -1;
		log_line(LOG_NOTICE, "waits for the controller: %s", error->text);
		clock_sleep(SECOND);
	}
	return 0;
}

static int check_restartable(const struct job *job, struct error *why)
{
	if (!job->is_batch)
		return error_set(why, "it is no batch job");
	if (!job->is_requeueable)
		return error_set(why, "it may not be requeued; submit it with \"sbatch --requeue\"");
	if (job->restarts >= MOST_RESTARTS)
		return error_set(why, "it has been requeued %d times", MOST_RESTARTS);
	return 0;
}

static int restart(const struct job *job, const char *node, const struct faults *faults, struct error *error)
{
	struct remark remark = remark_make(REMARK_RESTARTED, faults->first_node, job->restarts, faults->first_text);
	struct loan_plan plan = { .kind = LOAN_FAULT, .lender = node };
	struct error why;
	bool may_exclude = loan_plan(&plan, job, faults->nodes, &why) == 0;
	int result = requeue_safely(job, error);

	if (result == 0) {
		log_line(LOG_NOTICE, "restarted the job, because of %s: %s", remark.node, remark.text);
		if (!may_exclude || loan_make(&plan, job, &why) < 0)
			log_line(LOG_NOTICE, "excluded no node: %s", why.text);
		job_remarks_add(job, &remark);
	}
	loan_plan_free(&plan);
	return result;
}

int restart_failed_job(uint32_t id, const char *node, FILE *output, struct error *error)
{
	struct job_state own = job_file_read(id);
	struct faults faults = { 0 };
	struct error why;
	struct job job;

	worker_extend(CONTROLLER_PATIENCE);
	cluster_connect();
	if (await_controller(&job, id, node, error) < 0)
		return -1;
	if (job.is_over)
		return 0;
	worker_extend(STEP_PATIENCE + TIME_TO_RESTART);
	add_fault(&faults, &job, node, own.fault_at, own.fault);
	if (job.is_multi_node)
		ask_other_nodes(&job, &faults);
	int result = faults.nodes ? await_controller(&job, id, node, error) : 0;

	if (faults.nodes && result == 0 && !job.is_over) {
		if (check_restartable(&job, &why) < 0)
			fprintf(output, "ib-check: %s: the job is not restarted after the fault on %s, as %s\n",
				node, faults.first_node, why.text);
		else if ((result = restart(&job, node, &faults, error)) == 0)
			fprintf(output, "ib-check: %s: restarting the job after the fault on %s\n", node,
				faults.first_node);
	}
	free(faults.nodes);
	return result;
}

int restart_hung_job(const struct job *job, const char *node, const struct job_state *state, struct error *error)
{
	char cause[REASON_SIZE], text[REASON_SIZE + sizeof(struct error) + 2 * NODE_NAME_SIZE];
	struct faults faults = { 0 };
	struct error why;
	bool may_restart = check_restartable(job, &why) == 0;

	text_format(cause, sizeof(cause), "no RDMA traffic for %s after this: %s", text_span(state->hang).text,
		    state->fault);
	text_format(text, sizeof(text), "ib-check: %s: %s the job, which has had %s%s%s", node,
		    may_restart ? "restarting" : "cannot restart", cause, may_restart ? "" : "; ",
		    may_restart ? "" : why.text);
	jobs_notify_last(job, text);
	if (!may_restart)
		log_line(LOG_NOTICE, "did not restart the job, which hangs, as %s", why.text);
	add_fault(&faults, job, node, state->fault_at, cause);
	int result = may_restart ? restart(job, node, &faults, error) : 0;

	free(faults.nodes);
	return result;
}

/* The list is the user's. It is matched without libslurm, which would expand a range of any size. */
static char *own_nodes_among(const struct job *job, const char *list, struct error *error)
{
	struct components components;
	char *wanted = strdup(list), *nodes = NULL;

	if (components_load(&components, job->leader, error) == 0 && wanted && hostlist_parse(wanted, error) == 0) {
		error_set(error, "those are not its nodes");
		for_each_in(component, components.items, components.count)
			node_set_add_matching(&nodes, component->nodes, wanted);
	}
	components_free(&components);
	free(wanted);
	return nodes;
}

int restart_on_request(uint32_t id, const char *node, const char *faulty, const char *why, struct error *error)
{
	struct loan_plan plan = { .kind = LOAN_FAULT, .lender = node };
	struct job job;
	char *nodes;

	worker_extend(TIME_TO_RESTART);
	cluster_connect();
	if (jobs_load(&job, id, node, error) < 0 || check_restartable(&job, error) < 0 ||
	    !(nodes = own_nodes_among(&job, faulty, error)))
		return -1;
	bool is_moved = loan_plan(&plan, &job, nodes, error) == 0 && requeue_safely(&job, error) == 0 &&
			loan_make(&plan, &job, error) == 0;

	if (is_moved) {
		struct remark remark = remark_make(REMARK_MOVED, nodes, job.restarts, "");

		text_clean(remark.text, sizeof(remark.text), why);
		log_line(LOG_NOTICE, "requeued the job, which asked to be moved off %s", nodes);
		job_remarks_add_users(&job, &remark);
	}
	loan_plan_free(&plan);
	free(nodes);
	return is_moved ? 0 : -1;
}
