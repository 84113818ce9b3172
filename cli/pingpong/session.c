#include "cli/pingpong/session.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/slurm/give_back.h"
#include "cli/view/node_list.h"
#include "config/hostlist.h"
#include "util/array.h"
#include "util/macros.h"

#define LAUNCH_LIMIT (5 * MINUTE)    /* for a step's first task: srun may have to wait for the job's prologs */
#define GREETING_LIMIT (25 * SECOND) /* for each further one, which has its adapters to read and to open */
#define ANSWER_LIMIT (ORDER_LIMIT + 5 * SECOND)
#define SRUN_BYTES_A_MS 10000 /* a low guess at how fast it copies its input to all the tasks */

struct task_state {
	bool awaited;
	struct phrase ended; /* how its task did, in srun's words; empty while it runs */
	bool ended_with_srun;
};

static bool takes_part(const struct job_node *node)
{
	return node->trouble.severity == SEVERITY_OFF;
}

static bool note_end(struct session *session, unsigned node, const char *how)
{
	struct task_state *task_state = &session->task_state[node];

	if (task_state->ended.text[0])
		return false;
	text_copy(task_state->ended.text, sizeof(task_state->ended.text), how);
	session->awaited_count -= task_state->awaited;
	return true;
}

/* Only a shortcut: if srun words it otherwise, the node is found to be silent. */
static bool note_ended_tasks(struct session *session, const char *line)
{
	char nodes[LINE_SIZE];
	struct error ignored;
	struct phrase how;

	if (sscanf(line, "srun: error: %999[^:]: task%*[^:]: %47[^\n]", nodes, how.text) != 2 ||
	    hostlist_parse(nodes, &ignored) < 0)
		return false;
	for (unsigned i = 0; i < session->testbed->node_count; i++)
		if (hostlist_has(nodes, session->testbed->nodes[i].name))
			note_end(session, i, how.text);
	return true;
}

static void note_ended_step(struct session *session, unsigned step)
{
	for (unsigned i = 0; i < session->testbed->node_count; i++)
		if (session->testbed->nodes[i].step == step && note_end(session, i, "srun ended"))
			session->task_state[i].ended_with_srun = true;
}

static void take_output(struct session *session, char *line)
{
	const struct job_node *done = protocol_take_line(session->testbed, session->round, line);
	struct task_state *task_state = done ? &session->task_state[done - session->testbed->nodes] : NULL;

	if (task_state && task_state->awaited) {
		task_state->awaited = false;
		session->awaited_count -= !task_state->ended.text[0];
	}
}

static void note_unstarted(struct trouble *trouble, const struct launch_step *step)
{
	if (step->way == WAY_UNALLOCATED)
		testbed_set_trouble(trouble, CODE_UNREADABLE, SEVERITY_UNKNOWN, false,
				    "was not tested, as srun could not start a task without a job; the Prolog must "
				    "pass the job ids from %u on, which the controller does not know",
				    FIRST_UNALLOCATED_JOB);
	else if (step->busy)
		testbed_set_trouble(trouble, CODE_UNREADABLE, SEVERITY_UNKNOWN, false,
				    "was not tested, as it is busy or reserved, and could not be allocated in %s",
				    text_span(ALLOCATION_WAIT).text);
	else
		testbed_set_trouble(trouble, CODE_UNREADABLE, SEVERITY_UNKNOWN, false,
				    "was not tested, as Slurm did not start a task on it");
}

/* Where most nodes are silent at once, srun or the network under it is the likelier cause. */
static void note_missing(struct session *session, unsigned asked, bool starting)
{
	unsigned missing = 0;

	for (unsigned i = 0; i < session->testbed->node_count; i++)
		missing += session->task_state[i].awaited;
	for (unsigned i = 0; i < session->testbed->node_count; i++) {
		const struct task_state *task_state = &session->task_state[i];
		struct job_node *node = &session->testbed->nodes[i];
		bool at_fault = 2 * missing <= asked && !task_state->ended_with_srun;

		if (!task_state->awaited)
			continue;
		session->lost_any |= session->steps.items[node->step].running;
		if (starting && task_state->ended_with_srun)
			note_unstarted(&node->trouble, &session->launch->steps[node->step]);
		else if (task_state->ended.text[0])
			testbed_set_trouble(&node->trouble, CODE_UNREADABLE, SEVERITY_UNKNOWN, at_fault,
					    "its task ended before the test did (%s)", task_state->ended.text);
		else
			testbed_set_trouble(&node->trouble, CODE_UNREADABLE, SEVERITY_UNKNOWN, at_fault,
					    "its task does not answer; the node or its slurmd may be stuck");
	}
}

static unsigned call_roll(struct session *session)
{
	unsigned asked = 0;

	session->awaited_count = 0;
	for (unsigned i = 0; i < session->testbed->node_count; i++) {
		struct task_state *task_state = &session->task_state[i];

		task_state->awaited = takes_part(&session->testbed->nodes[i]);
		asked += task_state->awaited;
		session->awaited_count += task_state->awaited && !task_state->ended.text[0];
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
			note_ended_step(session, step);
		else if (!note_ended_tasks(session, line))
			session->options.relay(line);
		if (starting && event != STEP_ERROR && !is_any_running(&session->steps, true))
			deadline = clock_uptime() + GREETING_LIMIT;
	}
	if (event == STEP_INTERRUPTED)
		return error_set(error, "interrupted");
	if (session->steps.out_of_memory)
		return error_set(error, "out of memory");
	note_missing(session, asked, starting);

	/* Outside a job, each node's trouble says why it could not be had. */
	if (event == STEP_ENDED && !is_any_running(&session->steps, false) &&
	    (!starting || session->launch->steps[step].way == WAY_IN_JOB))
		return error_set(error, "srun ended before the test did");
	return 0;
}

static int start_step(struct session *session, unsigned step, const char **names, struct error *error)
{
	const struct testbed *testbed = session->testbed;
	struct srun_request request = {
		.step = &session->launch->steps[step],
		.config = session->options.config,
		.time_limit = session->options.time_limit,
		.yields = session->options.yields,
	};

	for (unsigned i = 0; i < testbed->node_count; i++)
		if (takes_part(&testbed->nodes[i]) && testbed->nodes[i].step == step)
			names[request.node_count++] = testbed->nodes[i].name;
	if (request.node_count == 0)
		return 0;
	char *nodes = node_list_format(names, request.node_count);

	request.nodes = nodes;
	int result =
		nodes ? steps_start(&session->steps, step, &request, error) : error_set(error, "out of memory");

	free(nodes);
	return result;
}

static int launch(struct session *session, struct error *error)
{
	const char **names = calloc(session->testbed->node_count + 1, sizeof(*names));
	bool waits = false;

	session->task_state = calloc(session->testbed->node_count + 1, sizeof(*session->task_state));
	session->lost_any = false;
	int result = names && session->task_state ? steps_open(&session->steps, session->launch->count, error)
						  : error_set(error, "out of memory");

	for (unsigned step = 0; names && result == 0 && step < session->launch->count; step++) {
		result = start_step(session, step, names, error);
		waits |= session->launch->steps[step].busy;
	}
	free(names);
	if (result < 0)
		return -1;
	session->options.progress(waits ? "Waiting for busy nodes" : "Starting a task on each node");
	return await_nodes(session, LAUNCH_LIMIT, true, error);
}

static unsigned count_taking_part(const struct testbed *testbed)
{
	unsigned count = 0;

	for (unsigned i = 0; i < testbed->node_count; i++)
		count += takes_part(&testbed->nodes[i]);
	return count;
}

/* While one task has not started, srun passes no input to the others, so they need a step without it. */
int session_start(struct session *session, struct error *error)
{
	if (count_taking_part(session->testbed) < 2)
		return 0;
	if (launch(session, error) < 0)
		return -1;
	if (!session->lost_any || count_taking_part(session->testbed) < 2)
		return 0;
	session_end(session, true);
	return session->steps.interrupted_by ? error_set(error, "interrupted") : launch(session, error);
}

void session_tell(struct session *session, const struct job_port *port, const char *order)
{
	steps_order(&session->steps, port->node->step, "%s %td %s", port->node->name, port - port->node->ports,
		    order);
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

static void give_back(struct session *session, unsigned step)
{
	uint32_t job = 0;

	for_each_in(node, session->testbed->nodes, session->testbed->node_count)
		if (node->step == step && node->job) {
			job = node->job;
			node->job = 0;
		}
	if (job && session->launch->steps[step].way == WAY_ALLOCATED)
		give_back_job(job, session->options.time_limit);
}

void session_end(struct session *session, bool force)
{
	steps_close(&session->steps, force || session->lost_any);
	for (unsigned step = 0; session->task_state && step < session->launch->count; step++)
		give_back(session, step);
	free(session->task_state);
	session->task_state = NULL;
}
