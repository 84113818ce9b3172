#include "pingpong/evidence.h"

#include <stdlib.h>

#include "util/macros.h"

/* A suspect must fall this far short of its witness, or a witness that only just passes could be the slow one. */
#define WITNESS_PERCENT 85

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static bool is_slow(int64_t bps, int64_t usual)
{
	return bps >= 0 && bps * 100 < usual * SLOW_PERCENT;
}

static unsigned path_mtu(const struct job_port *port, const struct job_port *partner)
{
	return MIN(port->mtu, partner->mtu);
}

/* The port's bests, over all its trials or over those in the ring alone. */
static struct standing sum_up(const struct job_port *port, bool ring_only)
{
	struct standing standing = { .best_sent_bps = -1, .best_received_bps = -1 };

	for (unsigned round = 0; round < MAX_ROUNDS; round++) {
		const struct trial *trial = &port->trials[round];

		if (!trial->partner || (ring_only && !trial->in_ring))
			continue;
		standing.trial_count++;
		standing.reached |= trial->outcome != OUTCOME_UNREACHABLE;
		if (trial->outcome != OUTCOME_PASSED)
			continue;
		standing.best_mtu = MAX(standing.best_mtu, path_mtu(port, trial->partner));
		standing.best_sent_bps = MAX(standing.best_sent_bps, trial->sent_bps);
		standing.best_received_bps =
			MAX(standing.best_received_bps, trial->partner->trials[round].sent_bps);
		if (!standing.best_round_trip_ns || trial->round_trip_ns < standing.best_round_trip_ns)
			standing.best_round_trip_ns = trial->round_trip_ns;
	}
	return standing;
}

static int64_t rate_of(const struct standing *standing)
{
	return MIN(standing->best_sent_bps, standing->best_received_bps);
}

int64_t evidence_rate(const struct job_port *port)
{
	return rate_of(&port->standing);
}

/* The same rate is expected of like ports. */
static int order_kinds(const struct job_port *one, const struct job_port *other)
{
	if (one->link_mbps != other->link_mbps)
		return COMPARE(other->link_mbps, one->link_mbps);
	if (one->layer != other->layer)
		return COMPARE(one->layer, other->layer);
	return one->model != other->model ? COMPARE(one->model, other->model) : COMPARE(other->mtu, one->mtu);
}

static int compare_kinds(const void *one, const void *other)
{
	return order_kinds(*(struct job_port *const *)one, *(struct job_port *const *)other);
}

static int compare_figures(const void *one, const void *other)
{
	return COMPARE(*(const int64_t *)one, *(const int64_t *)other);
}

static int64_t median(int64_t *figures, size_t count)
{
	qsort(figures, count, sizeof(*figures), compare_figures);
	return count ? figures[count / 2] : 0;
}

/*
 * Only the ring counts. Later rounds have the fabric nearly to themselves, and would raise the median above what
 * the ports that were not tried again could do under load.
 */
static void find_usual(struct job_port **like, size_t count, int64_t *figures)
{
	size_t rates = 0, trips = 0;

	for (size_t i = 0; i < count; i++) {
		struct standing ring = sum_up(like[i], true);

		if (rate_of(&ring) >= 0)
			figures[rates++] = rate_of(&ring);
		if (ring.best_round_trip_ns)
			figures[count + trips++] = ring.best_round_trip_ns;
	}
	int64_t bps = median(figures, rates), round_trip_ns = median(figures + count, trips);

	for (size_t i = 0; i < count; i++) {
		like[i]->standing.usual_bps = bps;
		like[i]->standing.usual_round_trip_ns = round_trip_ns;
	}
}

static void doubt_rates(struct job_port **like, size_t count)
{
	unsigned peers = 0;

	for (size_t i = 0; i < count; i++) {
		struct standing *standing = &like[i]->standing;

		if (standing->doubt == DOUBT_NONE && is_slow(rate_of(standing), standing->usual_bps))
			standing->doubt = DOUBT_RATE;
		peers += standing->doubt == DOUBT_NONE;
	}
	for (size_t i = 0; i < count; i++)
		like[i]->standing.peers = peers;
}

/* A partner with a smaller MTU hides a fault, so a port is in doubt until it has sent the most that any takes. */
static void doubt_reach(const struct rail *rail)
{
	unsigned largest = 0, second = 0;

	for (unsigned i = 0; i < rail->count; i++) {
		unsigned mtu = roster_is_usable(rail->ports[i]) ? rail->ports[i]->mtu : 0;

		second = MAX(second, MIN(largest, mtu));
		largest = MAX(largest, mtu);
	}
	for (unsigned i = 0; i < rail->count; i++) {
		struct job_port *port = rail->ports[i];

		port->standing = sum_up(port, false);
		if (!port->standing.reached)
			port->standing.doubt = DOUBT_REACH;
		else if (port->standing.best_mtu < MAX(1, MIN(port->mtu, second)))
			port->standing.doubt = DOUBT_MTU;
	}
}

/* Spreads from one port along the pairs that passed. `queue` has room for the whole rail. */
static void gather_group(struct job_port *first, struct job_port **queue)
{
	unsigned size = 0;

	first->standing.group = queue[size++] = first;
	for (unsigned next = 0; next < size; next++)
		for (const struct trial *trial = queue[next]->trials; trial < queue[next]->trials + MAX_ROUNDS;
		     trial++)
			if (trial->partner && trial->outcome == OUTCOME_PASSED && !trial->partner->standing.group) {
				trial->partner->standing.group = first;
				queue[size++] = trial->partner;
			}
	first->standing.group_size = size;
}

bool evidence_in_group(const struct job_port *port)
{
	return port->standing.group->standing.group_size > 1;
}

static void find_groups(struct rail *rail, struct job_port **queue)
{
	rail->group_count = 0;
	rail->split = false;
	for (unsigned i = 0; i < rail->count; i++)
		if (!rail->ports[i]->standing.group) {
			gather_group(rail->ports[i], queue);
			rail->group_count += evidence_in_group(rail->ports[i]);
		}
	for (unsigned i = 0; i < rail->count; i++) {
		const struct job_port *port = rail->ports[i];

		for (const struct trial *trial = port->trials; trial < port->trials + MAX_ROUNDS; trial++)
			rail->split |= trial->partner && trial->partner->standing.group != port->standing.group &&
				       evidence_in_group(port) && evidence_in_group(trial->partner);
	}
}

int evidence_weigh(struct roster *roster)
{
	size_t count = roster->port_count;
	struct job_port **ports = calloc(count + 1, sizeof(struct job_port *));
	int64_t *figures = calloc(2 * count + 1, sizeof(*figures));
	int result = ports && figures ? 0 : -1;

	for (unsigned i = 0; result == 0 && i < roster->rail_count; i++) {
		doubt_reach(&roster->rails[i]);
		find_groups(&roster->rails[i], ports);
	}
	if (result == 0) {
		for (size_t i = 0; i < count; i++)
			ports[i] = roster->ports[i];
		qsort(ports, count, sizeof(struct job_port *), compare_kinds);
	}
	for (size_t first = 0, end = 0; result == 0 && first < count; first = end) {
		while (end < count && order_kinds(ports[first], ports[end]) == 0)
			end++;
		ports[first]->standing.leads_kind = true;
		find_usual(ports + first, end - first, figures);
		doubt_rates(ports + first, end - first);
	}
	free(ports);
	free(figures);
	return result;
}

bool evidence_failed(const struct job_port *port, unsigned round)
{
	const struct trial *trial = &port->trials[round];

	if (!trial->partner)
		return false;
	return trial->outcome != OUTCOME_PASSED ||
	       is_slow(MIN(trial->sent_bps, trial->partner->trials[round].sent_bps),
		       MIN(port->standing.usual_bps, trial->partner->standing.usual_bps));
}

bool evidence_ever_failed(const struct job_port *port)
{
	for (unsigned round = 0; round < MAX_ROUNDS; round++)
		if (evidence_failed(port, round))
			return true;
	return false;
}

unsigned evidence_meetings(const struct job_port *port, const struct job_port *other, unsigned *passes)
{
	unsigned meetings = 0, passed = 0;

	for (const struct trial *trial = port->trials; trial < port->trials + MAX_ROUNDS; trial++) {
		meetings += trial->partner == other;
		passed += trial->partner == other && trial->outcome == OUTCOME_PASSED;
	}
	if (passes)
		*passes = passed;
	return meetings;
}

bool evidence_can_witness(const struct job_port *witness, const struct job_port *suspect)
{
	if (witness->standing.doubt != DOUBT_NONE)
		return false;
	if (suspect->standing.doubt == DOUBT_MTU)
		return witness->standing.best_mtu > suspect->standing.best_mtu;
	if (suspect->standing.doubt == DOUBT_RATE)
		return !is_slow(evidence_rate(witness), suspect->standing.usual_bps) &&
		       evidence_rate(suspect) * 100 < evidence_rate(witness) * WITNESS_PERCENT;
	return true;
}

/* Whether the trial shows the very fault that the port is suspected of. */
static bool shows_doubt(const struct job_port *port, unsigned round)
{
	static const enum outcome outcomes[] = {
		[DOUBT_REACH] = OUTCOME_UNREACHABLE,
		[DOUBT_MTU] = OUTCOME_MTU,
		[DOUBT_RATE] = OUTCOME_PASSED,
	};

	return port->standing.doubt != DOUBT_NONE && evidence_failed(port, round) &&
	       port->trials[round].outcome <= outcomes[port->standing.doubt];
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
		if (witnesses[count - 1]->standing.group == group)
			return true;
	return false;
}

bool evidence_only_from_afar(const struct job_port *port)
{
	const struct job_port *witnesses[MAX_ROUNDS];

	for (unsigned count = evidence_witnesses(port, witnesses); count > 0; count--)
		if (roster_share_leaf(witnesses[count - 1], port))
			return false;
	return true;
}

/* In the ring all pairs share the links between switches, so one try must be in a quieter round. */
static bool was_slow_enough_times(const struct job_port *port)
{
	bool outside_ring = false;

	for (unsigned round = 0; round < MAX_ROUNDS; round++)
		outside_ring |= shows_doubt(port, round) && !port->trials[round].in_ring &&
				evidence_can_witness(port->trials[round].partner, port);
	return outside_ring && port->standing.trial_count >= RATE_TRIES;
}

bool evidence_convicts(const struct roster *roster, const struct job_port *port)
{
	const struct rail *rail = &roster->rails[port->rail];
	const struct job_port *witnesses[MAX_ROUNDS];
	unsigned count = evidence_witnesses(port, witnesses), groups = 0;

	if (count < WITNESSES_NEEDED)
		return false;
	if (port->standing.doubt == DOUBT_RATE)
		return was_slow_enough_times(port);

	/* On a rail that is in pieces, a port may be a sound member of one that it was not tried with. */
	for (unsigned i = 0; i < count; i++) {
		unsigned first = 0;

		while (witnesses[first]->standing.group != witnesses[i]->standing.group)
			first++;
		groups += first == i;
	}
	return !rail->split || groups == rail->group_count;
}

bool evidence_is_sound(const struct roster *roster, const struct job_port *port)
{
	if (!roster_is_usable(port) || roster->rails[port->rail].split)
		return false;
	return port->standing.doubt == DOUBT_NONE || (port->standing.reached && !evidence_ever_failed(port));
}
