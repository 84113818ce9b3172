#include "model/link_event.h"

#include <inttypes.h>

#define PROLOG_SECONDS 20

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

/* Slurm dates a job from before its prolog, which may itself have found the event. */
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

static void describe_kind(const struct link_event *event, char text[EVENT_TEXT_SIZE])
{
	switch (event->kind) {
	case EVENT_LOSS:
		text_append(text, EVENT_TEXT_SIZE, "lost its link");
		break;
	case EVENT_ERRORS:
		text_append(text, EVENT_TEXT_SIZE, "had a burst of %" PRId64 " %s", event->count, event->detail);
		return;
	case EVENT_TIMEOUTS:
	case EVENT_PCIE:
		text_append(text, EVENT_TEXT_SIZE, "had %s (%" PRId64 " counted)", event->detail, event->count);
		return;
	case EVENT_DRIVER:
		text_append(text, EVENT_TEXT_SIZE, "was reported by the kernel for %s", event->detail);
		return;
	case EVENT_SLOWER:
		text_append(text, EVENT_TEXT_SIZE, "fell %s", event->detail);
		break;
	case EVENT_ADDRESS:
		text_append(text, EVENT_TEXT_SIZE, "lost %s", event->detail);
		break;
	case EVENT_RETRIES:
		text_append(text, EVENT_TEXT_SIZE, "ran out of transport retries");
		break;
	case EVENT_CARD:
		text_append(text, EVENT_TEXT_SIZE, "was replaced by the card with GUID %s", event->detail);
		break;
	case EVENT_FIRMWARE:
		text_append(text, EVENT_TEXT_SIZE, "got firmware %s", event->detail);
		break;
	default:
		text_append(text, EVENT_TEXT_SIZE, "was moved from %s", event->detail);
	}
	if (event->count > 1)
		text_append(text, EVENT_TEXT_SIZE, " %" PRId64 " times", event->count);
}

void link_event_describe(const struct link_event *event, const char *when, char text[EVENT_TEXT_SIZE])
{
	text_format(text, EVENT_TEXT_SIZE, "%s ", event->port);
	describe_kind(event, text);
	if (when[0])
		text_append(text, EVENT_TEXT_SIZE, " %s", when);
	if (event->remote.port)
		text_append(text, EVENT_TEXT_SIZE, " (switch %s port %u)", event->remote.name, event->remote.port);
}
