/* Ports= lines: which ports count towards them, and which port is to blame when too few do. */
#include <stdlib.h>

#include "rules/judging.h"

#define UNMATCHED (-1)

/* Gives ports to expectations, no port twice, so that as many expectations are met as any choice could meet. */
struct matching {
	struct judging *judging;
	const struct config *config;
	unsigned candidate_count;
	const struct port *candidates[MAX_PORTS]; /* those that can count, in the order in which to take them */
	int owners[MAX_PORTS];			  /* for each candidate, its expectation or UNMATCHED */
	unsigned met[CONFIG_MAX_EXPECTATIONS];	  /* for each expectation, how many ports it has */
	enum severity worst[MAX_PORTS];		  /* of each port's findings */
	bool *needed;				  /* the ports that count, and those that are blamed */
};

/* Whether name and link layer fit. An unread layer fits any line. A port under Exclude= counts only by name. */
static bool concerns(const struct expectation *expectation, const struct port *port)
{
	return (expectation->name ? snapshot_name_covers(expectation->name, port->name) : !port->is_excluded) &&
	       (expectation->layer == LAYER_UNREAD || port->layer == LAYER_UNREAD ||
		port->layer == expectation->layer);
}

static bool fits(const struct expectation *expectation, const struct port *port)
{
	return concerns(expectation, port) && (!port->rate.mbps || port->rate.mbps >= expectation->least_mbps);
}

bool ports_lines_mean_it_slower(const struct config *config, const struct port *port)
{
	bool meets_one = false, misses_one = false;

	for_each_in(expectation, config->expectations, config->expectation_count) {
		meets_one |= expectation->least_mbps && fits(expectation, port);
		misses_one |= expectation->least_mbps > port->rate.mbps;
	}
	return meets_one && misses_one;
}

/*
 * Finds an expectation one more port: a free one, or one whose owner can do with another. Taking the first that
 * fits would fail a healthy node whenever an easy line took the only port that suits a demanding one.
 */
// NOLINTNEXTLINE(misc-no-recursion): each expectation is entered once at most
static bool give_port(struct matching *matching, int taker, bool asked[CONFIG_MAX_EXPECTATIONS])
{
	const struct expectation *expectation = &matching->config->expectations[taker];

	asked[taker] = true;
	for (int borrowing = 0; borrowing <= 1; borrowing++) {
		for (unsigned i = 0; i < matching->candidate_count; i++) {
			int owner = matching->owners[i];

			if ((owner != UNMATCHED && (!borrowing || asked[owner])) ||
			    !fits(expectation, matching->candidates[i]))
				continue;
			if (owner == UNMATCHED || give_port(matching, owner, asked)) {
				matching->owners[i] = taker;
				return true;
			}
		}
	}
	return false;
}

static bool goes_before(const struct expectation *one, const struct expectation *other)
{
	return !one->name != !other->name ? one->name != NULL : one->least_mbps > other->least_mbps;
}

static int next_expectation(const struct config *config, const bool done[CONFIG_MAX_EXPECTATIONS])
{
	int next = -1;

	for (int i = 0; i < (int)config->expectation_count; i++)
		if (!done[i] && (next < 0 || goes_before(&config->expectations[i], &config->expectations[next])))
			next = i;
	return next;
}

/* Fills in `owners` and `met`. Named ports are matched first, then counts, the fastest first. */
static void solve(struct matching *matching)
{
	bool done[CONFIG_MAX_EXPECTATIONS] = { false }, asked[CONFIG_MAX_EXPECTATIONS];

	for (unsigned i = 0; i < matching->candidate_count; i++)
		matching->owners[i] = UNMATCHED;
	for (int next; (next = next_expectation(matching->config, done)) >= 0; done[next] = true) {
		for (matching->met[next] = 0; matching->met[next] < matching->config->expectations[next].count;
		     matching->met[next]++) {
			memset(asked, 0, sizeof(asked));
			if (!give_port(matching, next, asked))
				break;
		}
	}
}

static size_t index_of(const struct matching *matching, const struct port *port)
{
	return (size_t)(port - matching->judging->snapshot->ports);
}

/* Whether the port may have its bond's address after all, as it or another member could not be read. */
static bool may_be_standby(const struct snapshot *snapshot, const struct port *port)
{
	for_each_port(other, snapshot)
		if (port->lacks_ip && other->role == ROLE_JUDGED && other->state == STATE_UNREAD &&
		    (other == port || (port->master[0] && other->layer != LAYER_INFINIBAND)))
			return true;
	return false;
}

/* Whether it lacks an address that it needs to count. Under Off=address, only a phantom port does. */
static bool needs_an_address(const struct judging *judging, const struct port *port)
{
	if (!port->lacks_ip || snapshot_is_standby(judging->snapshot, port) ||
	    may_be_standby(judging->snapshot, port))
		return false;
	return !judging_is_off(judging, CODE_ADDRESS) || judging_find(judging, port, CODE_PHANTOM);
}

static bool is_in_doubt(const struct matching *matching, const struct port *port)
{
	return port->state == STATE_UNREAD || port->layer == LAYER_UNREAD || !port->rate.mbps ||
	       may_be_standby(matching->judging->snapshot, port);
}

/*
 * The order in which ports are counted: those that could be read, those with an address, the fast, the sound. So an
 * unreadable port is needed only if the others are too few.
 */
static int compare_candidates(const void *one, const void *other, void *context)
{
	const struct matching *matching = context;
	const struct port *a = *(const struct port *const *)one, *b = *(const struct port *const *)other;
	int graver = (int)matching->worst[index_of(matching, a)] - (int)matching->worst[index_of(matching, b)];

	if (is_in_doubt(matching, a) != is_in_doubt(matching, b))
		return is_in_doubt(matching, a) ? 1 : -1;
	if (a->lacks_ip != b->lacks_ip)
		return a->lacks_ip ? 1 : -1;
	if (a->rate.mbps != b->rate.mbps)
		return a->rate.mbps > b->rate.mbps ? -1 : 1;
	return graver ? graver : COMPARE(a, b);
}

static void find_candidates(struct matching *matching)
{
	for_each_port(port, matching->judging->snapshot) {
		const struct finding *worst = judging_worst_of(matching->judging, port);
		enum severity severity = worst ? worst->severity : SEVERITY_OFF;

		matching->worst[index_of(matching, port)] = severity;
		if (port->role == ROLE_JUDGED && (port->state == STATE_ACTIVE || port->state == STATE_UNREAD) &&
		    !needs_an_address(matching->judging, port) && severity != SEVERITY_FAIL)
			matching->candidates[matching->candidate_count++] = port;
	}
	qsort_r(matching->candidates, matching->candidate_count, sizeof(const struct port *), compare_candidates,
		matching);
}

/* A score for how likely it is that this port is the one that a Ports= line misses; 0 if it cannot be. */
static unsigned suspicion(const struct matching *matching, int line, const struct port *port)
{
	const struct snapshot *snapshot = matching->judging->snapshot;
	const struct expectation *expectation = &matching->config->expectations[line];
	enum severity worst = matching->worst[index_of(matching, port)];
	bool same_model = false, same_layer = matching->met[line] == 0 || worst == SEVERITY_FAIL;

	if (port->role != ROLE_JUDGED || matching->needed[index_of(matching, port)] || !concerns(expectation, port))
		return 0;
	for (unsigned i = 0; i < matching->candidate_count; i++) {
		const struct port *counted = matching->candidates[i];

		if (matching->owners[i] != line || counted->layer != port->layer)
			continue;
		same_layer = true;
		same_model |=
			snapshot_adapter_of(snapshot, counted)->model == snapshot_adapter_of(snapshot, port)->model;
	}

	/* A missing adapter explains the shortfall, so a port that has no fault is not blamed. */
	if (!same_layer || (worst < SEVERITY_WARN && !expectation->name &&
			    verdict_has(matching->judging->verdict, CODE_ABSENT, SEVERITY_WARN)))
		return 0;
	return 1 + (port->layer == LAYER_INFINIBAND) + 2 * (port->state != STATE_DOWN && !port->lacks_ip) +
	       4 * (unsigned)(worst >= SEVERITY_WARN ? worst : 0) + 32 * same_model;
}

/* The finding that says why an otherwise sound port does not count, made anew if no rule has made it. */
static struct finding *explain(struct judging *judging, const struct expectation *expectation,
			       const struct port *port)
{
	enum code code = CODE_SLOW;
	char message[MESSAGE_SIZE];

	if (port->state != STATE_ACTIVE) {
		code = port->state == STATE_DOWN && !snapshot_awaits_sm(port) ? CODE_DOWN : CODE_INIT;
		text_format(message, sizeof(message), "is %s (%s), expected ACTIVE", link_state_names[port->state],
			    link_phys_state_name(port->phys_state));
	} else if (needs_an_address(judging, port)) {
		code = judging_find(judging, port, CODE_PHANTOM) ? CODE_PHANTOM : CODE_ADDRESS;
		text_copy(message, sizeof(message), "is ACTIVE Ethernet with no IP address, expected one");
	} else if (judging_find(judging, port, CODE_DEGRADED)) {
		return judging_find(judging, port, CODE_DEGRADED);
	} else {
		code = judging_find(judging, port, CODE_NARROW) ? CODE_NARROW : CODE_SLOW;
		text_format(message, sizeof(message), "is %s, expected %s", snapshot_rate_text(port).text,
			    link_gbps(expectation->least_mbps).text);
	}
	struct finding *finding = judging_find(judging, port, code);
	if (!finding)
		return judging_port(judging, code, port, "%s", message);
	text_copy(finding->message, sizeof(finding->message), message);
	return finding;
}

static bool blame_a_port(struct matching *matching, int line)
{
	const struct port *blamed = NULL;
	unsigned most = 0;

	for_each_port(port, matching->judging->snapshot) {
		unsigned score = suspicion(matching, line, port);

		if (score > most) {
			most = score;
			blamed = port;
		}
	}
	if (!blamed)
		return false;
	matching->needed[index_of(matching, blamed)] = true;
	if (matching->worst[index_of(matching, blamed)] != SEVERITY_FAIL)
		explain(matching->judging, &matching->config->expectations[line], blamed)->severity = SEVERITY_FAIL;
	return true;
}

/* Names a device that ibstat lists and Ports= does not count, since an admin would wonder. */
static void name_what_does_not_count(const struct snapshot *snapshot, const struct expectation *expectation,
				     char message[MESSAGE_SIZE])
{
	const char *name = expectation->name;

	for_each_adapter(adapter, snapshot) {
		if (adapter->role == ROLE_NO_PORTS && (name ? snapshot_name_covers(adapter->name, name)
							    : !snapshot_has_rail_above(snapshot, adapter))) {
			text_append(message, MESSAGE_SIZE,
				    " (%s has no GIDs: RoCE is off, or it is in switchdev mode)", adapter->name);
			return;
		}
		if (adapter->role == ROLE_NOT_GIVEN && !name) {
			text_append(message, MESSAGE_SIZE, " (%s has no node in /dev/infiniband)", adapter->name);
			return;
		}
		if ((adapter->role == ROLE_IWARP || adapter->role == ROLE_NO_RAIL) && !name) {
			text_append(message, MESSAGE_SIZE, " (%s is %s, and counts only by name)", adapter->name,
				    adapter->role == ROLE_IWARP ? "iWARP" : "no rail");
			return;
		}
	}
}

static void add_absence(struct judging *judging, const struct expectation *expectation, unsigned met)
{
	char kind[MESSAGE_SIZE] = "";
	struct finding *finding;

	if (expectation->layer != LAYER_UNREAD)
		text_append(kind, sizeof(kind), " on %s", link_layer_names[expectation->layer]);
	if (expectation->least_mbps)
		text_append(kind, sizeof(kind), " at %s", link_gbps(expectation->least_mbps).text);
	if (expectation->name)
		finding = judging_other(judging, CODE_ABSENT, expectation->name,
					"is not there%s, expected by the config", kind);
	else
		finding = judging_other(judging, CODE_ABSENT, "", "has %u usable port%s%s, expected %u", met,
					met == 1 ? "" : "s", kind, expectation->count);
	if (expectation->layer != LAYER_INFINIBAND)
		name_what_does_not_count(judging->snapshot, expectation, finding->message);
}

/* Whether a named port is left out by the config, or already counted for another line that names it. */
static bool cannot_fall_short(const struct matching *matching, const struct expectation *expectation)
{
	if (!expectation->name)
		return false;
	for_each_port(port, matching->judging->snapshot)
		if (concerns(expectation, port) && port->role != ROLE_NO_RAIL &&
		    (port->role != ROLE_JUDGED ||
		     (matching->needed[index_of(matching, port)] && port->rate.mbps >= expectation->least_mbps)))
			return true;
	return config_names_cover(&matching->config->ignore, expectation->name);
}

void ports_lines_judge(struct judging *judging, bool needed[MAX_PORTS], bool *all_met)
{
	struct matching matching = { .judging = judging, .config = judging->config, .needed = needed };

	find_candidates(&matching);
	solve(&matching);
	for (unsigned i = 0; i < matching.candidate_count; i++)
		needed[index_of(&matching, matching.candidates[i])] = matching.owners[i] != UNMATCHED;

	*all_met = true;
	for (int line = 0; line < (int)judging->config->expectation_count; line++) {
		const struct expectation *expectation = &judging->config->expectations[line];
		unsigned missing = expectation->count - matching.met[line];

		if (missing == 0 || cannot_fall_short(&matching, expectation))
			continue;
		*all_met = false;
		while (missing > 0 && blame_a_port(&matching, line))
			missing--;
		if (missing > 0)
			add_absence(judging, expectation, matching.met[line]);
	}
}
