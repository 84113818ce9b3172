#include "cli/pingpong/judge.h"

#include "cli/common/allocated.h"

/* A suspect must fall this far short of its witness, or a witness that only just passes could be the slow one. */
#define WITNESS_PERCENT 85

static bool is_slow(int64_t bps, int64_t least)
{
	return bps >= 0 && bps < least;
}

enum scope {
	ALL_TRIALS,
	RING,
	RING_OF_OTHERS, /* than the nodes on trial */
};

static bool is_in_scope(const struct job_port *port, const struct trial *trial, enum scope scope)
{
	if (!trial->partner || (scope != ALL_TRIALS && !trial->in_ring))
		return false;
	return scope != RING_OF_OTHERS || (!port->node->on_trial && !trial->partner->node->on_trial);
}

/* The port's bests. */
static struct summary sum_up(const struct job_port *port, enum scope scope)
{
	struct summary summary = { .best_sent_bps = -1, .best_received_bps = -1 };

	for (unsigned round = 0; round < MAX_ROUNDS; round++) {
		const struct trial *trial = &port->trials[round];

		if (!is_in_scope(port, trial, scope))
			continue;
		summary.trial_count++;
		summary.reached |= trial->outcome != OUTCOME_UNREACHABLE;
		if (trial->outcome != OUTCOME_PASSED)
			continue;
		summary.best_mtu = MAX(summary.best_mtu, MIN(port->mtu, trial->partner->mtu));
		summary.best_sent_bps = MAX(summary.best_sent_bps, trial->sent_bps);
		summary.best_received_bps = MAX(summary.best_received_bps, trial->partner->trials[round].sent_bps);
		if (!summary.best_round_trip_ns || trial->round_trip_ns < summary.best_round_trip_ns)
			summary.best_round_trip_ns = trial->round_trip_ns;
	}
	return summary;
}

static int64_t rate_of(const struct summary *summary)
{
	return MIN(summary->best_sent_bps, summary->best_received_bps);
}

int64_t evidence_rate(const struct job_port *port)
{
	return rate_of(&port->summary);
}

static int64_t ring_rate(const struct job_port *port)
{
	struct summary ring = sum_up(port, RING);

	return rate_of(&ring);
}

static bool is_too_slow(const struct testbed *testbed, int64_t bps, int64_t usual_bps)
{
	return 2 * bps < usual_bps || bps < testbed->min_bps;
}

enum severity evidence_rate_severity(const struct testbed *testbed, const struct job_port *port)
{
	return is_too_slow(testbed, evidence_rate(port), port->summary.usual_bps) ? SEVERITY_FAIL : SEVERITY_WARN;
}

/* The same rate is expected of like ports. */
static int order_kinds(const struct job_port *one, const struct job_port *other)
{
	if (one->link_mbps != other->link_mbps)
		return COMPARE(other->link_mbps, one->link_mbps);
	if (testbed_top_mbps(one) != testbed_top_mbps(other))
		return COMPARE(testbed_top_mbps(other), testbed_top_mbps(one));
	if (one->layer != other->layer)
		return COMPARE(one->layer, other->layer);
	return one->model != other->model ? COMPARE(one->model, other->model) : COMPARE(other->mtu, one->mtu);
}

static int compare_kinds(const void *one, const void *other)
{
	return order_kinds(*(struct job_port *const *)one, *(struct job_port *const *)other);
}

static int64_t median(int64_t *figures, size_t count)
{
	qsort(figures, count, sizeof(*figures), array_by_int64);
	return count ? figures[count / 2] : 0;
}

/*
 * Only the ring counts. Later rounds have the fabric nearly to themselves, and would raise the median above what
 * the ports that were not tried again could do under load. A node on trial may raise the median, but not lower it.
 */
static void find_usual(struct job_port **like, size_t count, enum scope scope, int64_t *figures)
{
	size_t rates = 0, trips = 0;

	for (size_t i = 0; i < count; i++) {
		struct summary ring = sum_up(like[i], scope);

		if (rate_of(&ring) >= 0)
			figures[rates++] = rate_of(&ring);
		if (ring.best_round_trip_ns)
			figures[count + trips++] = ring.best_round_trip_ns;
	}
	int64_t bps = median(figures, rates), round_trip_ns = median(figures + count, trips);

	for (size_t i = 0; i < count; i++) {
		like[i]->summary.usual_bps = MAX(like[i]->summary.usual_bps, bps);
		like[i]->summary.usual_round_trip_ns = round_trip_ns;
		like[i]->summary.has_yardstick |= scope == RING_OF_OTHERS && rates > 0;
	}
}

static void doubt_rates(struct job_port **like, size_t count, int64_t min_bps)
{
	int64_t best = 0;
	unsigned peers = 0;

	for (size_t i = 0; i < count; i++)
		best = MAX(best, ring_rate(like[i]));
	for (size_t i = 0; i < count; i++) {
		struct summary *summary = &like[i]->summary;

		/* Slow partners can drag a median down to its own rate, so a node on trial is held to the best. */
		if (like[i]->node->on_trial)
			summary->usual_bps = best;
		summary->least_bps = MAX(summary->usual_bps / 100 * SLOW_PERCENT, min_bps);
		if (summary->doubt == DOUBT_NONE && is_slow(rate_of(summary), summary->least_bps))
			summary->doubt = DOUBT_RATE;
		peers += summary->doubt == DOUBT_NONE;
	}
	for (size_t i = 0; i < count; i++)
		like[i]->summary.peers = peers;
}

/* A partner with a smaller MTU hides a fault, so a port is in doubt until it has sent the most that any takes. */
static void doubt_reach(const struct rail *rail)
{
	unsigned largest = 0, second = 0;

	for (unsigned i = 0; i < rail->count; i++) {
		unsigned mtu = testbed_is_usable(rail->ports[i]) ? rail->ports[i]->mtu : 0;

		second = MAX(second, MIN(largest, mtu));
		largest = MAX(largest, mtu);
	}
	for (unsigned i = 0; i < rail->count; i++) {
		struct job_port *port = rail->ports[i];

		port->summary = sum_up(port, ALL_TRIALS);
		if (!port->summary.reached)
			port->summary.doubt = DOUBT_REACH;
		else if (port->summary.best_mtu < MAX(1, MIN(port->mtu, second)))
			port->summary.doubt = DOUBT_MTU;
	}
}

/* Spreads from one port along the pairs that passed. `queue` has room for the whole rail. */
static void gather_group(struct job_port *first, struct job_port **queue)
{
	unsigned size = 0;

	first->summary.group = queue[size++] = first;
	for (unsigned next = 0; next < size; next++)
		for_each_in(trial, queue[next]->trials, MAX_ROUNDS)
			if (trial->partner && trial->outcome == OUTCOME_PASSED && !trial->partner->summary.group) {
				trial->partner->summary.group = first;
				queue[size++] = trial->partner;
			}
	first->summary.group_size = size;
}

bool evidence_in_group(const struct job_port *port)
{
	return port->summary.group->summary.group_size > 1;
}

static void find_groups(struct rail *rail, struct job_port **queue)
{
	rail->group_count = 0;
	rail->split = rail->severed = false;
	for (unsigned i = 0; i < rail->count; i++)
		if (!rail->ports[i]->summary.group) {
			gather_group(rail->ports[i], queue);
			rail->group_count += evidence_in_group(rail->ports[i]);
		}
	for (unsigned i = 0; i < rail->count; i++) {
		const struct job_port *port = rail->ports[i];

		for_each_in(trial, port->trials, MAX_ROUNDS)
			if (trial->partner && trial->partner->summary.group != port->summary.group &&
			    evidence_in_group(port) && evidence_in_group(trial->partner)) {
				rail->split = true;
				rail->severed |= trial->outcome == OUTCOME_UNREACHABLE;
			}
	}
}

void evidence_weigh(struct testbed *testbed)
{
	size_t count = testbed->port_count;
	struct job_port **ports = allocated(calloc(count + 1, sizeof(struct job_port *)));
	int64_t *figures = allocated(calloc(2 * count + 1, sizeof(*figures)));

	for (unsigned i = 0; i < testbed->rail_count; i++) {
		doubt_reach(&testbed->rails[i]);
		find_groups(&testbed->rails[i], ports);
	}
	for (size_t i = 0; i < count; i++)
		ports[i] = testbed->ports[i];
	qsort(ports, count, sizeof(struct job_port *), compare_kinds);
	for_each_run(first, like, ports, count, compare_kinds) {
		ports[first]->summary.leads_kind = true;
		find_usual(ports + first, like, RING_OF_OTHERS, figures);
		find_usual(ports + first, like, RING, figures);
		doubt_rates(ports + first, like, testbed->min_bps);
	}
	free(ports);
	free(figures);
}

int64_t evidence_pair_rate(const struct job_port *port, unsigned round)
{
	return MIN(port->trials[round].sent_bps, port->trials[round].partner->trials[round].sent_bps);
}

/* What is expected of the port with that partner: less, if the partner is of a slower kind. */
static const struct summary *measure_with(const struct job_port *port, const struct job_port *partner)
{
	bool is_slower = order_kinds(port, partner) != 0 && partner->summary.least_bps < port->summary.least_bps;

	return is_slower ? &partner->summary : &port->summary;
}

bool evidence_failed(const struct job_port *port, unsigned round)
{
	const struct trial *trial = &port->trials[round];

	if (!trial->partner)
		return false;
	return trial->outcome != OUTCOME_PASSED ||
	       is_slow(evidence_pair_rate(port, round), measure_with(port, trial->partner)->least_bps);
}

bool evidence_ever_failed(const struct job_port *port)
{
	for (unsigned round = 0; round < MAX_ROUNDS; round++)
		if (evidence_failed(port, round))
			return true;
	return false;
}

/* Its rails share a PCIe link, if it is slow whenever they all send and at no other time. */
static bool is_slowed_by_its_bus(const struct job_port *port)
{
	return port->node->port_count > 1 && is_slow(ring_rate(port), port->summary.least_bps);
}

bool evidence_lapsed(const struct testbed *testbed, const struct job_port *port, unsigned round)
{
	const struct trial *trial = &port->trials[round];

	if (!evidence_failed(port, round) || !testbed_is_usable(trial->partner) ||
	    trial->partner->summary.doubt != DOUBT_NONE)
		return false;
	if (trial->outcome != OUTCOME_PASSED)
		return true;
	int64_t usual_bps = measure_with(port, trial->partner)->usual_bps;

	return is_too_slow(testbed, evidence_pair_rate(port, round), usual_bps) &&
	       !is_too_slow(testbed, evidence_rate(trial->partner), usual_bps) &&
	       !(trial->in_ring && (is_slowed_by_its_bus(port) || is_slowed_by_its_bus(trial->partner)));
}

bool evidence_under_floor(const struct testbed *testbed, const struct job_port *port)
{
	return port->bus.id && !testbed->min_bps &&
	       is_slow(evidence_rate(port), testbed_top_mbps(port) * 1000000 / 4);
}

bool evidence_wants_retest(const struct testbed *testbed, const struct job_port *port)
{
	bool fell = false, was_retested = false;

	for (unsigned round = 0; round < MAX_ROUNDS; round++) {
		const struct trial *trial = &port->trials[round];

		if (trial->partner && trial->outcome == OUTCOME_PASSED &&
		    trial->partner->summary.doubt == DOUBT_NONE) {
			fell = evidence_lapsed(testbed, port, round);
			was_retested |= !trial->in_ring;
		}
	}
	return port->summary.doubt == DOUBT_NONE &&
	       (fell || (!was_retested && evidence_under_floor(testbed, port)));
}

unsigned evidence_meetings(const struct job_port *port, const struct job_port *other, unsigned *passes)
{
	unsigned meetings = 0, passed = 0;

	for_each_in(trial, port->trials, MAX_ROUNDS) {
		meetings += trial->partner == other;
		passed += trial->partner == other && trial->outcome == OUTCOME_PASSED;
	}
	if (passes)
		*passes = passed;
	return meetings;
}

bool evidence_can_witness(const struct job_port *witness, const struct job_port *suspect)
{
	if (witness->summary.doubt != DOUBT_NONE)
		return false;
	if (suspect->summary.doubt == DOUBT_MTU)
		return witness->summary.best_mtu > suspect->summary.best_mtu;
	if (suspect->summary.doubt == DOUBT_RATE)
		return !is_slow(evidence_rate(witness), suspect->summary.least_bps) &&
		       evidence_rate(suspect) * 100 < evidence_rate(witness) * WITNESS_PERCENT;
	return true;
}

static bool has_reached(const struct job_port *port, const struct job_port *group)
{
	for_each_in(trial, port->trials, MAX_ROUNDS)
		if (trial->partner && trial->outcome != OUTCOME_UNREACHABLE &&
		    trial->partner->summary.group == group)
			return true;
	return false;
}

/*
 * Whether the trial shows the fault that the port is suspected of. A lossy link may do worse at times, but a
 * partner that may be on another fabric says nothing of its rate or its MTU.
 */
static bool shows_doubt(const struct job_port *port, unsigned round)
{
	static const enum outcome outcomes[] = {
		[DOUBT_REACH] = OUTCOME_UNREACHABLE,
		[DOUBT_MTU] = OUTCOME_MTU,
		[DOUBT_RATE] = OUTCOME_PASSED,
	};

	return port->summary.doubt != DOUBT_NONE && evidence_failed(port, round) &&
	       port->trials[round].outcome <= outcomes[port->summary.doubt] &&
	       (!port->summary.reached || has_reached(port, port->trials[round].partner->summary.group));
}

unsigned evidence_witnesses(const struct job_port *port, const struct job_port *witnesses[MAX_ROUNDS])
{
	unsigned count = 0;

	for (unsigned round = 0; round < MAX_ROUNDS; round++) {
		const struct job_port *partner = port->trials[round].partner;
		bool counts = shows_doubt(port, round) && evidence_can_witness(partner, port);

		for (unsigned i = 0; i < count; i++)
			counts &= witnesses[i] != partner;
		if (counts)
			witnesses[count++] = partner;
	}
	return count;
}

bool evidence_tried_group(const struct job_port *port, const struct job_port *group)
{
	const struct job_port *witnesses[MAX_ROUNDS];

	for (unsigned count = evidence_witnesses(port, witnesses); count > 0; count--)
		if (witnesses[count - 1]->summary.group == group)
			return true;
	return false;
}

bool evidence_only_from_afar(const struct job_port *port)
{
	const struct job_port *witnesses[MAX_ROUNDS];

	for (unsigned count = evidence_witnesses(port, witnesses); count > 0; count--)
		if (testbed_share_leaf(witnesses[count - 1], port))
			return false;
	return true;
}

/* In the ring all pairs share the links between switches, and a node's rails all send. One try must be later. */
static bool was_slow_enough_times(const struct job_port *port)
{
	bool outside_ring = false;

	for (unsigned round = 0; round < MAX_ROUNDS; round++)
		outside_ring |= shows_doubt(port, round) && !port->trials[round].in_ring &&
				evidence_can_witness(port->trials[round].partner, port);
	return outside_ring && port->summary.trial_count >= RATE_TRIES;
}

bool evidence_convicts(const struct testbed *testbed, const struct job_port *port)
{
	const struct rail *rail = &testbed->rails[port->rail];
	const struct job_port *witnesses[MAX_ROUNDS];
	unsigned count = evidence_witnesses(port, witnesses), groups = 0;

	if (count < WITNESSES_NEEDED)
		return false;
	if (port->summary.doubt == DOUBT_RATE)
		return was_slow_enough_times(port);

	/* On a rail that is in pieces, a port may be a sound member of one that it was not tried with. */
	for (unsigned i = 0; i < count; i++) {
		unsigned first = 0;

		while (witnesses[first]->summary.group != witnesses[i]->summary.group)
			first++;
		groups += first == i;
	}
	return !rail->split || groups == rail->group_count;
}

bool evidence_is_sound(const struct testbed *testbed, const struct job_port *port)
{
	if (!testbed_is_usable(port) || testbed->rails[port->rail].split ||
	    port->counters.severity != SEVERITY_OFF || evidence_under_floor(testbed, port))
		return false;
	return port->summary.doubt == DOUBT_NONE || (port->summary.reached && !evidence_ever_failed(port));
}
