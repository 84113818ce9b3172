#include "pingpong/rounds.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "admin/node_list.h"
#include "config/hostlist.h"
#include "pingpong/evidence.h"
#include "pingpong/pairing.h"
#include "pingpong/rails.h"
#include "pingpong/step.h"
#include "util/macros.h"

#define LAUNCH_LIMIT (5 * MINUTE)    /* for the first task: srun may have to wait for the job's prologs */
#define GREETING_LIMIT (25 * SECOND) /* for each further one, which has its adapters to read and to open */
#define ANSWER_LIMIT (ORDER_LIMIT + 5 * SECOND)
#define SRUN_BYTES_A_MS 10000 /* a low guess at how fast it copies its input to all the tasks */

struct attendance {
	bool awaited;
	struct phrase ended; /* how its task did, in srun's words; empty while it runs */
};

struct session {
	struct roster *roster;
	const struct rounds_options *options;
	struct rounds_result *result;
	struct error *error;
	struct step step;
	bool running;
	bool lost_any; /* since the step began */
	unsigned round, task_count, awaited_count;
	struct attendance *attendance; /* by node */
};

static bool takes_part(const struct job_node *node)
{
	return node->trouble.severity == SEVERITY_OFF;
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
	for (unsigned i = 0; i < session->roster->node_count; i++)
		if (!session->attendance[i].ended.text[0] && hostlist_has(nodes, session->roster->nodes[i].name)) {
			session->attendance[i].ended = how;
			session->awaited_count -= session->attendance[i].awaited;
		}
	return true;
}

static void take_output(struct session *session, char *line)
{
	const struct job_node *done = protocol_take_line(session->roster, session->round, line);
	struct attendance *attendance = done ? &session->attendance[done - session->roster->nodes] : NULL;

	if (attendance && attendance->awaited) {
		attendance->awaited = false;
		session->awaited_count -= !attendance->ended.text[0];
	}
}

/* Where most nodes are silent at once, srun or the network under it is the likelier cause. */
static unsigned note_missing(struct session *session, unsigned asked)
{
	unsigned missing = 0;

	for (unsigned i = 0; i < session->roster->node_count; i++)
		missing += session->attendance[i].awaited;
	for (unsigned i = 0; i < session->roster->node_count; i++) {
		const struct attendance *attendance = &session->attendance[i];
		struct trouble *trouble = &session->roster->nodes[i].trouble;

		if (attendance->awaited && attendance->ended.text[0])
			roster_set_trouble(trouble, CODE_UNREADABLE, SEVERITY_UNKNOWN, 2 * missing <= asked,
					   "its task ended before the test did (%s)", attendance->ended.text);
		else if (attendance->awaited)
			roster_set_trouble(trouble, CODE_UNREADABLE, SEVERITY_UNKNOWN, 2 * missing <= asked,
					   "its task does not answer; the node or its slurmd may be stuck");
	}
	session->lost_any |= missing > 0;
	return missing;
}

static unsigned call_roll(struct session *session)
{
	unsigned asked = 0;

	session->awaited_count = 0;
	for (unsigned i = 0; i < session->roster->node_count; i++) {
		struct attendance *attendance = &session->attendance[i];

		attendance->awaited = takes_part(&session->roster->nodes[i]);
		asked += attendance->awaited;
		session->awaited_count += attendance->awaited && !attendance->ended.text[0];
	}
	return asked;
}

/*
 * Waits until every node is done or lost, for at most `limit`, and then for `renewal` after each line if that is
 * not 0. Returns how many were lost, or -1.
 */
static int await_nodes(struct session *session, int64_t limit, int64_t renewal)
{
	int64_t deadline = clock_uptime() + limit;
	enum step_event event = STEP_OUTPUT;
	unsigned asked = call_roll(session);
	char *line;

	while (session->awaited_count && (event = step_next(&session->step, deadline, &line)) <= STEP_ERROR) {
		if (event == STEP_OUTPUT)
			take_output(session, line);
		else if (!note_ended_tasks(session, line))
			session->options->relay(line);
		if (event == STEP_OUTPUT && renewal)
			deadline = clock_uptime() + renewal;
	}
	if (event == STEP_INTERRUPTED)
		return error_set(session->error, "interrupted");
	if (session->step.out_of_memory)
		return error_set(session->error, "out of memory");
	unsigned missing = note_missing(session, asked);

	if (event == STEP_ENDED && (missing == asked || !renewal))
		return error_set(session->error, "srun ended before the test did");
	return (int)missing;
}

static void stop(struct session *session, bool force)
{
	if (!session->running)
		return;
	step_stop(&session->step, force || session->lost_any);
	session->result->interrupted_by = session->step.interrupted_by;
	session->running = false;
}

/* Starts a task on each node that takes part. Returns how many of them did not answer, or -1. */
static int launch(struct session *session)
{
	const struct roster *roster = session->roster;
	const char **names = calloc(roster->node_count + 1, sizeof(*names));
	struct step_request request = { .unallocated = session->options->unallocated,
					.config = session->options->config };

	for (unsigned i = 0; names && i < roster->node_count; i++)
		if (takes_part(&roster->nodes[i]))
			names[request.node_count++] = roster->nodes[i].name;
	char *nodes = names ? node_list_format(names, request.node_count) : NULL;

	request.nodes = nodes;
	session->task_count = request.node_count;
	session->lost_any = false;
	memset(session->attendance, 0, roster->node_count * sizeof(*session->attendance));
	session->options->progress("Starting a task on each node");
	int result = nodes ? step_start(&session->step, &request, session->error)
			   : error_set(session->error, "out of memory");

	free(names);
	free(nodes);
	session->running = result == 0;
	return result < 0 ? -1 : await_nodes(session, LAUNCH_LIMIT, GREETING_LIMIT);
}

/* While one task has not started, srun passes no input to the others, so they need a step without it. */
static int gather(struct session *session)
{
	int missing = launch(session);

	if (missing > 0 && session->task_count - missing >= 2) {
		stop(session, true);
		missing = session->result->interrupted_by ? error_set(session->error, "interrupted")
							  : launch(session);
	}
	return missing < 0 ? -1 : 0;
}

static unsigned index_of(const struct job_port *port)
{
	return (unsigned)(port - port->node->ports);
}

/* A pair of which one end was lost says nothing of the other. */
static void forget_broken_pairs(const struct session *session)
{
	for (unsigned i = 0; i < session->roster->port_count; i++) {
		struct job_port *port = session->roster->ports[i];
		struct trial *trial = &port->trials[session->round];

		if (trial->partner && !(roster_is_usable(port) && roster_is_usable(trial->partner)))
			*trial = (struct trial){ 0 };
	}
}

/* Gives an order to all, and takes their answers. Pairs that did not come through it are dropped. */
static int run_stage(struct session *session, const char *order, const char *activity, unsigned pairs)
{
	struct step *step = &session->step;
	char text[128];

	text_format(text, sizeof(text), "Round %u, %u pair%s: %s", session->result->rounds, pairs,
		    pairs == 1 ? "" : "s", activity);
	session->options->progress(text);
	step_order(step, "* %s", order);
	int64_t copying = (int64_t)(step->size - step->sent) * session->task_count / SRUN_BYTES_A_MS;

	if (await_nodes(session, ANSWER_LIMIT + copying, 0) < 0)
		return -1;
	for (unsigned i = 0; i < session->roster->port_count; i++) {
		const struct job_port *port = session->roster->ports[i];
		const struct trial *trial = &port->trials[session->round];

		if (trial->partner && (trial->outcome != OUTCOME_PASSED || !roster_is_usable(trial->partner)))
			step_order(step, "%s %u drop", port->node->name, index_of(port));
	}
	forget_broken_pairs(session);
	return 0;
}

static int run_round(struct session *session, unsigned pairs)
{
	session->result->rounds++;
	if (run_stage(session, "open", "connecting", pairs) < 0)
		return -1;
	for (unsigned i = 0; i < session->roster->port_count; i++) {
		const struct job_port *port = session->roster->ports[i],
				      *partner = port->trials[session->round].partner;

		if (partner)
			step_order(&session->step, "%s %u peer %d %s", port->node->name, index_of(port),
				   port->node > partner->node, partner->endpoint);
	}
	if (run_stage(session, "connect", "connecting", pairs) < 0 ||
	    run_stage(session, "ping", "reach", pairs) < 0)
		return -1;
	if (session->options->quick)
		return 0;

	/* One way at a time, or the acknowledgements would queue behind the data. */
	if (run_stage(session, "send 0", "rate one way", pairs) < 0)
		return -1;
	return run_stage(session, "send 1", "rate the other way", pairs);
}

static int run_all(struct session *session)
{
	if (gather(session) < 0)
		return -1;
	int pairs = rails_assign(session->roster);

	for (; pairs >= 0 && session->round < MAX_ROUNDS; session->round++)
		if ((pairs = pairing_plan(session->roster, session->round)) > 0 &&
		    run_round(session, (unsigned)pairs) < 0)
			return -1;
	return pairs < 0 || evidence_weigh(session->roster) < 0 ? error_set(session->error, "out of memory") : 0;
}

int rounds_run(struct roster *roster, const struct rounds_options *options, struct rounds_result *result,
	       struct error *error)
{
	struct session session = {
		.roster = roster,
		.options = options,
		.result = result,
		.error = error,
		.attendance = calloc(roster->node_count, sizeof(*session.attendance)),
	};

	*result = (struct rounds_result){ 0 };
	int status = session.attendance ? run_all(&session) : error_set(error, "out of memory");

	stop(&session, status < 0);
	options->progress(NULL);
	free(session.attendance);
	return result->interrupted_by ? error_set(error, "interrupted") : status;
}
