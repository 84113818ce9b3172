#include "rules/matching.h"

#include <string.h>

bool matching_concerns(const struct expectation *expectation, const struct port *port)
{
	return (expectation->name ? snapshot_name_covers(expectation->name, port->name) : !port->is_excluded) &&
	       (expectation->layer == LAYER_UNREAD || port->layer == LAYER_UNREAD ||
		port->layer == expectation->layer);
}

static bool fits(const struct expectation *expectation, const struct port *port)
{
	return matching_concerns(expectation, port) &&
	       (!port->rate.mbps || port->rate.mbps >= expectation->least_mbps);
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

void matching_solve(struct matching *matching)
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
