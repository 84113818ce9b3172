#include "cli/pingpong/pingpong.h"

#include <inttypes.h>

/* Even at a few Mb/s, enough packets that a lossy link does not pass by luck. */
#define SHORTEST_STREAM SECOND

/* Long enough that one wait for a lost packet does not halve the rate. */
#define LONGEST_RETEST (3 * SECOND)

/* A task hears that the command is gone only between two orders. */
#define LONGEST_ORDER (10 * SECOND)

static struct trial *trial_of(const struct session *session, unsigned port)
{
	return &session->testbed->ports[port]->trials[session->round];
}

/* Pairs that did not come through an order are dropped. One of which an end was lost says nothing of the other. */
static void drop_failed_pairs(struct session *session)
{
	const struct testbed *testbed = session->testbed;

	for (unsigned i = 0; i < testbed->port_count; i++) {
		struct trial *trial = trial_of(session, i);

		if (!trial->partner)
			continue;
		if (trial->outcome != OUTCOME_PASSED || !testbed_is_usable(trial->partner))
			session_tell(session, testbed->ports[i], "drop");
		if (!testbed_is_usable(testbed->ports[i]) || !testbed_is_usable(trial->partner))
			*trial = (struct trial){ 0 };
	}
}

static int run_stage(struct session *session, const char *order, int64_t length, const char *activity,
		     struct error *error)
{
	char text[128];

	text_format(text, sizeof(text), "Round %u, %u pair%s: %s", session->rounds, session->pairs,
		    session->pairs == 1 ? "" : "s", activity);
	session_show(text);
	if (session_ask(session, order, length, error) < 0)
		return -1;
	drop_failed_pairs(session);
	return 0;
}

/* Fails if a job has come to wait for the partition of the nodes that were allocated. */
static int give_way(const struct session *session, struct error *error)
{
	const char *allocated = NULL;

	for_each_in(node, session->testbed->nodes, session->testbed->node_count)
		if (node->task.job && session->steps.items[node->step].plan.way == WAY_ALLOCATED)
			allocated = node->name;
	int64_t job =
		allocated && session->options.yields ? waiting_jobs_find(allocated, session->started, error) : 0;

	return job > 0 ? error_set(error, "it gave way to job %" PRId64, job) : (int)job;
}

static int stream(struct session *session, unsigned wave, unsigned side, int64_t length, struct error *error)
{
	int64_t pieces = (length + LONGEST_ORDER - 1) / LONGEST_ORDER, each = length / pieces;
	char order[64], activity[64];

	text_format(order, sizeof(order), "send %u %u %" PRId64, wave, side, each);
	for (; pieces > 0; pieces--) {
		text_copy(activity, sizeof(activity), side ? "rate the other way" : "rate one way");
		if (session->options.duration)
			text_append(activity, sizeof(activity), ", for %s", text_span(pieces * each).text);
		if (give_way(session, error) < 0 || run_stage(session, order, each, activity, error) < 0)
			return -1;
	}
	return 0;
}

static bool has_pairs_left(const struct session *session, unsigned wave)
{
	for (unsigned i = 0; i < session->testbed->port_count; i++) {
		const struct trial *trial = trial_of(session, i);

		if (trial->partner && trial->wave == wave && trial->outcome == OUTCOME_PASSED)
			return true;
	}
	return false;
}

/* The ring's streams share the duration. */
static int64_t stream_length(const struct session *session, unsigned waves)
{
	unsigned ring_rounds = pairing_ring_rounds(session->testbed);
	int64_t share = MAX(session->options.duration / (2 * (int64_t)ring_rounds * waves), SHORTEST_STREAM);

	return session->round < ring_rounds ? share : MIN(share, LONGEST_RETEST);
}

static void introduce_pairs(struct session *session)
{
	for (unsigned i = 0; i < session->testbed->port_count; i++) {
		const struct job_port *port = session->testbed->ports[i];
		const struct trial *trial = trial_of(session, i);
		char order[LINE_SIZE];

		if (!trial->partner)
			continue;
		text_format(order, sizeof(order), "peer %u %d %s", trial->wave, port->node > trial->partner->node,
			    trial->partner->endpoint);
		session_tell(session, port, order);
	}
}

static int run_round(struct session *session, struct error *error)
{
	unsigned waves = pairing_plan_waves(session->testbed, session->round);

	session->rounds++;
	if (run_stage(session, "open", 0, "connecting", error) < 0)
		return -1;
	introduce_pairs(session);
	if (run_stage(session, "connect", 0, "connecting", error) < 0 ||
	    run_stage(session, "ping", 0, "reach", error) < 0)
		return -1;

	/* One way at a time, or the acknowledgements would queue behind the data. */
	for (unsigned wave = 1; !session->options.quick && wave <= waves; wave++)
		for (unsigned side = 0; side < 2 && has_pairs_left(session, wave); side++)
			if (stream(session, wave, side, stream_length(session, waves), error) < 0)
				return -1;
	return 0;
}

int rounds_run(struct session *session, struct error *error)
{
	rails_assign(session->testbed);
	for (unsigned round = 0; round < MAX_ROUNDS; round++) {
		session->round = round;
		session->pairs = pairing_plan(session->testbed, round);
		if (session->pairs > 0 && run_round(session, error) < 0)
			return -1;
	}
	if (session->rounds && session->options.reads_counters) {
		session_show("Reading the counters");
		if (session_ask(session, "counters", ORDER_LIMIT, error) < 0)
			return -1;
	}
	evidence_weigh(session->testbed);
	return 0;
}
