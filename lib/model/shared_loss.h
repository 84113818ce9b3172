/*
 * The rule that tells a switch's trouble from a cable's, for the drain, `status`, `report` and the sweep:
 *
 *   A link's losses are shared as far as one pair of other hosts on its switch lost their links at the same times.
 *
 * It takes one pair, because in a large cluster each loss of a bad cable coincides with somebody's by chance.
 * To apply it: add the link's losses, compare them with each other link, and finish.
 */
#pragma once

#include "model/link_event.h"

/* Only so many of a link's latest losses are compared. Any older ones count as its own. */
#define MOST_SHARED_LOSSES 64

/* The losses of one link. It starts as all zero but for the host. A set of losses has bit N for each[N]. */
struct link_losses {
	const char *host;
	unsigned count;
	const struct link_event *each[MOST_SHARED_LOSSES]; /* the latest first; an event stands once per loss */
	uint64_t shared; /* the largest set that a pair of hosts has shared so far */

	/* The links that share more losses than that, and so may form a better pair with a later one. */
	struct sharer {
		const char *host;
		uint64_t losses;
	} * sharers;
	size_t sharer_count;
};

/* Whether the event is a loss that the rule looks at. Planned work says nothing about a switch. */
bool shared_loss_is_unplanned(const struct link_event *event);

/* Whether two events may have happened at one moment on one switch. A switch that is not known may be any. */
bool shared_loss_coincide(const struct link_event *one, const struct link_event *other);

/* Adds so many losses of an event, which must be older than those already added and outlive the comparison. */
void shared_loss_add(struct link_losses *link, const struct link_event *event, int64_t losses);

/* Compares the link with one port of a host. The events are oldest first, and may include its other ports'. */
void shared_loss_compare(struct link_losses *link, const char *host, const char *port,
			 const struct link_event *events, size_t count);

/* Ends the comparison and frees its memory. Returns how many losses are shared; `shared` says which. */
int shared_loss_finish(struct link_losses *link);
