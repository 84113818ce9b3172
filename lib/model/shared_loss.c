#include "model/shared_loss.h"

/* A loss is dated by the two checks around it, on clocks that may differ by this many seconds. */
#define CLOCK_SLACK 15

/* A link with this many more losses in the same period flaps by itself, and coincides with others by chance. */
#define FLAPS_BY_ITSELF 3

static int size_of(uint64_t set)
{
	return __builtin_popcountll(set);
}

bool shared_loss_is_unplanned(const struct link_event *event)
{
	return event->kind == EVENT_LOSS && event->cause != CAUSE_MAINTENANCE;
}

bool shared_loss_coincide(const struct link_event *one, const struct link_event *other)
{
	return one->after <= other->before + CLOCK_SLACK && other->after <= one->before + CLOCK_SLACK &&
	       (!one->remote.port || !other->remote.port || strcmp(one->remote.name, other->remote.name) == 0);
}

void shared_loss_add(struct link_losses *link, const struct link_event *event, int64_t losses)
{
	for (; losses > 0 && link->count < MOST_SHARED_LOSSES; losses--)
		link->each[link->count++] = event;
}

/* The set of the link's losses that another port had too. Each loss of that port accounts for one at most. */
static uint64_t match_losses(const struct link_losses *link, const char *port, const struct link_event *events,
			     size_t count)
{
	int64_t first = link->each[link->count - 1]->after, last = link->each[0]->before, further = 0;
	uint64_t matched = 0;

	for_each_in(event, events, count) {
		int64_t left = shared_loss_is_unplanned(event) && strcmp(event->port, port) == 0 ? event->count : 0;

		for (unsigned i = link->count; left > 0 && i-- > 0;) {
			if (!(matched >> i & 1) && shared_loss_coincide(event, link->each[i])) {
				matched |= UINT64_C(1) << i;
				left--;
			}
		}
		if (event->before > first && event->after < last)
			further += left;
	}
	return further < FLAPS_BY_ITSELF ? matched : 0;
}

void shared_loss_compare(struct link_losses *link, const char *host, const char *port,
			 const struct link_event *events, size_t count)
{
	uint64_t matched = link->count ? match_losses(link, port, events, count) : 0;

	if (size_of(matched) <= size_of(link->shared) || strcmp(host, link->host) == 0)
		return;
	for_each_in(other, link->sharers, link->sharer_count)
		if (size_of(matched & other->losses) > size_of(link->shared) && strcmp(host, other->host) != 0)
			link->shared = matched & other->losses;
	if (matched != link->shared)
		ARRAY_PUSH(link->sharers, link->sharer_count, ((struct sharer){ host, matched }));
}

int shared_loss_finish(struct link_losses *link)
{
	free(link->sharers);
	return size_of(link->shared);
}
