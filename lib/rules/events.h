/* Link events, found by comparing a node's history before and after a check. Pure. */
#pragma once

#include "model/history.h"
#include "model/link_event.h"

#define MOST_FOUND_EVENTS 64

/* The events' `after` is on the history's lifetime, and they have neither `before` nor jobs yet. */
struct found_events {
	unsigned count;
	struct link_event events[MOST_FOUND_EVENTS];
};

/* Replaces `before` with a copy of what events_find() compares. */
void events_remember(struct history *before, const struct history *history);

void events_find(const struct history *before, const struct history *after, struct found_events *found);
