#include "cli/pingpong/pingpong.h"

#include <unistd.h>

#include "cli/view/cluster_view.h"

#define LAUNCH_LIMIT (5 * MINUTE)    /* for a step's first task: srun may have to wait for the job's prologs */
#define GREETING_LIMIT (25 * SECOND) /* for each further one, which has its adapters to read and to open */
#define ANSWER_LIMIT (ORDER_LIMIT + 5 * SECOND)
#define SRUN_BYTES_A_MS 10000 /* a low guess at how fast it copies its input to all the tasks */

/* srun --no-allocate makes up a job id from this one on. */
#define FIRST_UNALLOCATED_JOB 0xffff0000U

void session_show(const char *text)
{
	if (isatty(STDERR_FILENO))
		fprintf(stderr, "\r\033[K%s", text);
}

static void relay(struct step *step, const char *line)
{
	const char *refusal = text_after(line, "srun: error: ");
	char clean[LINE_SIZE];

	if (refusal && !step->refusal[0])
		text_format(step->refusal, sizeof(step->refusal), " (%s)", refusal);
	text_clean(clean, sizeof(clean), line);
	session_show("");
	fprintf(stderr, "%s\n", clean);
}

static bool takes_part(const struct job_node *node)
{
	return node->trouble.severity == SEVERITY_OFF;
}

static bool mark_ended(struct session *session, struct job_node *node, const char *how)
{
	if (node->task.ended.text[0])
		return false;
	text_copy(node->task.ended.text, sizeof(node->task.ended.text), how);
	session->awaited_count -= node->task.awaited;
	return true;
}

/* Only a shortcut: if srun words it otherwise, the node is found to be silent. */
static bool mark_ended_tasks(struct session *session, const char *line)
{
	char nodes[LINE_SIZE];
	struct phrase how;

	if (sscanf(line, "srun: error: %999[^:]: task%*[^:]: %47[^\n]", nodes, how.text) != 2 ||
	    hostlist_parse(nodes, IGNORED) < 0)
		return false;
	for_each_in(node, session->testbed->nodes, session->testbed->node_count)
		if (hostlist_has(nodes, node->name))
			mark_ended(session, node, how.text);
	return true;
}

static void mark_ended_step(struct session *session, unsigned step)
{
	for_each_in(node, session->testbed->nodes, session->testbed->node_count)
		if (node->step == step && mark_ended(session, node, "srun ended"))
			node->task.ended_with_srun = true;
}

static void take_output(struct session *session, char *line)
{
	struct job_node *done = protocol_take_line(session->testbed, session->round, line);

	if (done && done->task.awaited) {
		done->task.awaited = false;
		session->awaited_count -= !done->task.ended.text[0];
	}
}

static void mark_unstarted(struct trouble *trouble, const struct step *step)
{
	if (step->plan.way == WAY_UNALLOCATED)
		testbed_set_unknown(trouble,
				    "was not tested, as srun could not start a task without a job; the Prolog must "
				    "pass the job ids from %u on, which the controller does not know",
				    FIRST_UNALLOCATED_JOB);
	else if (step->plan.busy)
		testbed_set_unknown(trouble,
				    "was not tested, as it is busy or reserved, and could not be allocated in %s",
				    text_span(ALLOCATION_WAIT).text);
	else
		testbed_set_unknown(trouble, "was not tested, as Slurm did not start a task on it%s",
				    step->refusal);
}

/* Where most nodes are silent at once, srun or the network under it is the likelier cause. */
static void mark_missing(struct session *session, unsigned asked, bool starting)
{
	unsigned missing = 0;

	for_each_in(node, session->testbed->nodes, session->testbed->node_count)
		missing += node->task.awaited;
	for_each_in(node, session->testbed->nodes, session->testbed->node_count) {
		bool at_fault = 2 * missing <= asked && !node->task.ended_with_srun;

		if (!node->task.awaited)
			continue;
		session->lost_any |= session->steps.items[node->step].running;
		if (starting && node->task.ended_with_srun)
			mark_unstarted(&node->trouble, &session->steps.items[node->step]);
		else if (node->task.ended.text[0])
			testbed_set_trouble(&node->trouble, CODE_UNREADABLE, SEVERITY_UNKNOWN, at_fault,
					    "its task ended before the test did (%s)", node->task.ended.text);
		else
			testbed_set_trouble(&node->trouble, CODE_UNREADABLE, SEVERITY_UNKNOWN, at_fault,
					    "its task does not answer; the node or its slurmd may be stuck");
	}
}

/* Awaits every node that takes part, and returns their number. */
static unsigned call_roll(struct session *session)
{
	unsigned asked = 0;

	session->awaited_count = 0;
	for_each_in(node, session->testbed->nodes, session->testbed->node_count) {
		node->task.awaited = takes_part(node);
		asked += node->task.awaited;
		session->awaited_count += node->task.awaited && !node->task.ended.text[0];
	}
	return asked;
}

static bool is_any_running(const struct steps *steps, bool and_silent)
{
	for (unsigned i = 0; i < steps->count; i++)
		if (steps->items[i].running && !(and_silent && steps->items[i].has_spoken))
			return true;
	return false;
}

/* Waits until every node is done or lost. Once all steps have begun to start, each line renews the deadline. */
static int await_nodes(struct session *session, int64_t limit, bool starting, struct error *error)
{
	int64_t deadline = clock_uptime() + limit;
	enum step_event event = STEP_OUTPUT;
	unsigned asked = call_roll(session), step;
	char *line;

	while (session->awaited_count &&
	       (event = steps_next(&session->steps, deadline, &step, &line)) <= STEP_ENDED) {
		if (event == STEP_OUTPUT)
			take_output(session, line);
		else if (event == STEP_ENDED)
			mark_ended_step(session, step);
		else if (!mark_ended_tasks(session, line))
			relay(&session->steps.items[step], line);
		if (starting && event != STEP_ERROR && !is_any_running(&session->steps, true))
			deadline = clock_uptime() + GREETING_LIMIT;
	}
	if (event == STEP_INTERRUPTED)
		return error_set(error, "interrupted");
	mark_missing(session, asked, starting);

	/* Outside a job, each node's trouble says why it could not be had. */
	if (event == STEP_ENDED && !is_any_running(&session->steps, false) &&
	    (!starting || session->steps.items[step].plan.way == WAY_IN_JOB))
		return error_set(error, "srun ended before the test did");
	return 0;
}

static int start_step(struct session *session, unsigned step, struct error *error)
{
	struct hosts nodes = { 0 };

	for_each_in(node, session->testbed->nodes, session->testbed->node_count)
		if (takes_part(node) && node->step == step)
			hosts_add(&nodes, node->name);
	if (nodes.count == 0)
		return 0;
	int result = steps_start(&session->steps, step, &session->options, hosts_finish(&nodes), error);

	hosts_free(&nodes);
	return result;
}

static int launch(struct session *session, struct error *error)
{
	bool waits = false;

	session->lost_any = false;
	if (steps_open(&session->steps, error) < 0)
		return -1;
	for (unsigned step = 0; step < session->steps.count; step++) {
		if (start_step(session, step, error) < 0)
			return -1;
		waits |= session->steps.items[step].plan.busy;
	}
	session_show(waits ? "Waiting for busy nodes" : "Starting a task on each node");
	return await_nodes(session, LAUNCH_LIMIT, true, error);
}

/* While one task has not started, srun passes no input to the others, so they need a step without it. */
int session_start(struct session *session, struct error *error)
{
	session->started = time(NULL);
	if (call_roll(session) < 2)
		return 0;
	if (launch(session, error) < 0)
		return -1;
	if (!session->lost_any || call_roll(session) < 2)
		return 0;
	session_end(session, true);
	return session->steps.interrupted_by ? error_set(error, "interrupted") : launch(session, error);
}

void session_tell(struct session *session, const struct job_port *port, const char *order)
{
	steps_order(&session->steps, port->node->step, "%s %td %s", port->node->name, port - port->node->ports,
		    order);
}

void session_record(struct session *session, const struct job_node *node, const struct node_finding *result)
{
	char summary[SUMMARY_SIZE] = "passed";

	if (result->severity == SEVERITY_FAIL)
		reason_summarize(summary, result);
	if (result->severity == SEVERITY_FAIL || result->severity == SEVERITY_INFO)
		steps_order(&session->steps, node->step, "%s - record %s", node->name, summary);
}

int session_ask(struct session *session, const char *order, int64_t longer, struct error *error)
{
	size_t unsent = 0;

	for (unsigned i = 0; i < session->steps.count; i++) {
		steps_order(&session->steps, i, "* %s", order);
		unsent += session->steps.items[i].size - session->steps.items[i].sent;
	}
	int64_t copying = (int64_t)unsent * session->testbed->node_count / SRUN_BYTES_A_MS;

	return await_nodes(session, ANSWER_LIMIT + longer + copying, false, error);
}

void session_end(struct session *session, bool force)
{
	steps_close(&session->steps, force || session->lost_any);
	for (unsigned step = 0; step < session->steps.count; step++) {
		uint32_t job = 0;

		for_each_in(node, session->testbed->nodes, session->testbed->node_count)
			if (node->step == step) {
				job = MAX(job, node->task.job);
				node->task = (struct task_state){ 0 };
			}
		if (job && session->steps.items[step].plan.way == WAY_ALLOCATED)
			give_back_job(job, session->options.duration + SPARE_TIME);
	}
}
