#include "cli/pingpong/rounds.h"

#include <inttypes.h>

#include "cli/pingpong/evidence.h"
#include "cli/pingpong/pairing.h"
#include "cli/pingpong/rails.h"
#include "cli/pingpong/turns.h"
#include "util/macros.h"

/* Even at a few Mb/s, enough packets that a lossy link does not pass by luck. */
#define SHORTEST_STREAM SECOND

/* Long enough that one wait for a lost packet does not halve the rate. */
#define LONGEST_RETEST (3 * SECOND)

/* A task hears that the command is gone only between two orders. */
#define LONGEST_ORDER (10 * SECOND)

struct run {
	struct session *session;
	const struct rounds_options *options;
	struct error *error;
	unsigned rounds, pairs;
};

static struct trial *trial_of(const struct run *run, unsigned port)
{
	return &run->session->testbed->ports[port]->trials[run->session->round];
}

/* Pairs that did not come through an order are dropped. One of which an end was lost says nothing of the other. */
static void drop_failed_pairs(struct run *run)
{
	const struct testbed *testbed = run->session->testbed;

	for (unsigned i = 0; i < testbed->port_count; i++) {
		struct trial *trial = trial_of(run, i);

		if (!trial->partner)
			continue;
		if (trial->outcome != OUTCOME_PASSED || !testbed_is_usable(trial->partner))
			session_tell(run->session, testbed->ports[i], "drop");
		if (!testbed_is_usable(testbed->ports[i]) || !testbed_is_usable(trial->partner))
			*trial = (struct trial){ 0 };
	}
}

static int run_stage(struct run *run, const char *order, int64_t length, const char *activity)
{
	char text[128];

	text_format(text, sizeof(text), "Round %u, %u pair%s: %s", run->rounds, run->pairs,
		    run->pairs == 1 ? "" : "s", activity);
	run->session->options.progress(text);
	if (session_ask(run->session, order, length, run->error) < 0)
		return -1;
	drop_failed_pairs(run);
	return 0;
}

static int stream(struct run *run, unsigned turn, unsigned side, int64_t length)
{
	int64_t pieces = (length + LONGEST_ORDER - 1) / LONGEST_ORDER, each = length / pieces;
	char order[64], activity[64];

	text_format(order, sizeof(order), "send %u %u %" PRId64, turn, side, each);
	for (; pieces > 0; pieces--) {
		text_copy(activity, sizeof(activity), side ? "rate the other way" : "rate one way");
		if (run->options->duration)
			text_append(activity, sizeof(activity), ", for %s", text_span(pieces * each).text);
		if ((run->options->may_go_on && run->options->may_go_on(run->options->context, run->error) < 0) ||
		    run_stage(run, order, each, activity) < 0)
			return -1;
	}
	return 0;
}

static bool has_pairs_left(const struct run *run, unsigned turn)
{
	for (unsigned i = 0; i < run->session->testbed->port_count; i++) {
		const struct trial *trial = trial_of(run, i);

		if (trial->partner && trial->turn == turn && trial->outcome == OUTCOME_PASSED)
			return true;
	}
	return false;
}

/* The ring's streams share the duration. */
static int64_t stream_length(const struct run *run, unsigned turns)
{
	unsigned ring_rounds = pairing_ring_rounds(run->session->testbed);
	int64_t share = MAX(run->options->duration / (2 * (int64_t)ring_rounds * turns), SHORTEST_STREAM);

	return run->session->round < ring_rounds ? share : MIN(share, LONGEST_RETEST);
}

static void introduce_pairs(struct run *run)
{
	for (unsigned i = 0; i < run->session->testbed->port_count; i++) {
		const struct job_port *port = run->session->testbed->ports[i];
		const struct trial *trial = trial_of(run, i);
		char order[LINE_SIZE];

		if (!trial->partner)
			continue;
		text_format(order, sizeof(order), "peer %u %d %s", trial->turn, port->node > trial->partner->node,
			    trial->partner->endpoint);
		session_tell(run->session, port, order);
	}
}

static int run_round(struct run *run)
{
	unsigned turns = turns_assign(run->session->testbed, run->session->round);

	run->rounds++;
	if (run_stage(run, "open", 0, "connecting") < 0)
		return -1;
	introduce_pairs(run);
	if (run_stage(run, "connect", 0, "connecting") < 0 || run_stage(run, "ping", 0, "reach") < 0)
		return -1;

	/* One way at a time, or the acknowledgements would queue behind the data. */
	for (unsigned turn = 1; !run->options->quick && turn <= turns; turn++)
		for (unsigned side = 0; side < 2 && has_pairs_left(run, turn); side++)
			if (stream(run, turn, side, stream_length(run, turns)) < 0)
				return -1;
	return 0;
}

int rounds_run(struct session *session, const struct rounds_options *options, struct error *error)
{
	struct run run = { .session = session, .options = options, .error = error };
	int pairs = rails_assign(session->testbed);

	for (unsigned round = 0; pairs >= 0 && round < MAX_ROUNDS; round++) {
		session->round = round;
		pairs = pairing_plan(session->testbed, round);
		run.pairs = (unsigned)pairs;
		if (pairs > 0 && run_round(&run) < 0)
			return -1;
	}
	if (pairs >= 0 && run.rounds && options->reads_counters) {
		session->options.progress("Reading the counters");
		if (session_ask(session, "counters", ORDER_LIMIT, error) < 0)
			return -1;
	}
	return pairs < 0 || evidence_weigh(session->testbed) < 0 ? error_set(error, "out of memory")
								 : (int)run.rounds;
}
