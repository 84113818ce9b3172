#include "model/link_event.h"

#include <inttypes.h>

const char *const link_event_kinds[EVENT_KIND_COUNT] = { "loss",     "errors",	    "retries", "card",
							 "firmware", "switch-port", "slower",  "timeouts",
							 "address",  "driver",	    "pcie" };
const char *const link_event_causes[CAUSE_COUNT] = { "own", "fabric", "maintenance" };

const char *const link_event_nouns[EVENT_KIND_COUNT] = {
	[EVENT_LOSS] = "loss",
	[EVENT_ERRORS] = "error burst",
	[EVENT_RETRIES] = "retry failure",
	[EVENT_SLOWER] = "slowdown",
	[EVENT_TIMEOUTS] = "timeout burst",
	[EVENT_ADDRESS] = "address loss",
	[EVENT_DRIVER] = "kernel report",
	[EVENT_PCIE] = "PCIe error burst",
};

bool link_event_hurts(const struct link_event *event)
{
	return link_event_nouns[event->kind];
}

bool link_event_is_burst(const struct link_event *event)
{
	return event->kind == EVENT_ERRORS || event->kind == EVENT_TIMEOUTS || event->kind == EVENT_DRIVER ||
	       event->kind == EVENT_PCIE;
}

bool link_event_may_be_routine(const struct link_event *event)
{
	return event->kind == EVENT_RETRIES || event->kind == EVENT_TIMEOUTS;
}

/* Slurm dates a job from before its prolog. An event that the prolog found must not be taken for the job's. */
static bool started_before(const struct link_event *event, uint32_t job, int64_t start)
{
	for (unsigned i = 0; i < EVENT_JOBS; i++)
		if (event->jobs[i] == job)
			return start <= event->before;
	bool list_is_full = event->jobs[EVENT_JOBS - 1] != 0;

	return start < event->after || start + (list_is_full ? 0 : PROLOG_SECONDS) < event->before;
}

enum overlap link_event_overlap(const struct link_event *event, uint32_t job, int64_t start, int64_t end)
{
	bool ended_first = end && end < event->before;

	if (!started_before(event, job, start) || (ended_first && end <= event->after))
		return OVERLAP_NONE;
	return ended_first || event->after < start ? OVERLAP_MAYBE : OVERLAP_SURE;
}

/* These are followed by the event's detail, if its kind has one. */
static const char *const verbs[EVENT_KIND_COUNT] = {
	[EVENT_LOSS] = "lost its link",
	[EVENT_RETRIES] = "ran out of transport retries",
	[EVENT_CARD] = "was replaced by the card with GUID ",
	[EVENT_FIRMWARE] = "got firmware ",
	[EVENT_SWITCH_PORT] = "was moved from ",
	[EVENT_SLOWER] = "fell ",
	[EVENT_ADDRESS] = "lost ",
	[EVENT_DRIVER] = "was reported by the kernel for ",
};

void link_event_describe(const struct link_event *event, const char *when, char text[EVENT_TEXT_SIZE])
{
	text_format(text, EVENT_TEXT_SIZE, "%s ", event->port);
	if (verbs[event->kind])
		text_append(text, EVENT_TEXT_SIZE, "%s%s", verbs[event->kind], event->detail);
	else if (event->kind == EVENT_ERRORS && event->count > 1)
		text_append(text, EVENT_TEXT_SIZE, "had a burst of %" PRId64 " %s", event->count, event->detail);
	else
		text_append(text, EVENT_TEXT_SIZE, "had %s (%" PRId64 " counted)", event->detail, event->count);
	if (event->count > 1 && !link_event_is_burst(event))
		text_append(text, EVENT_TEXT_SIZE, " %" PRId64 " times", event->count);
	if (when[0])
		text_append(text, EVENT_TEXT_SIZE, " %s", when);
	if (event->remote.port)
		text_append(text, EVENT_TEXT_SIZE, " (switch %s port %u)", event->remote.name, event->remote.port);
}
