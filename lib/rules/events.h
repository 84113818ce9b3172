/* Link events, found by comparing a node's history before and after a check. Pure. */
#pragma once

#include "config/config.h"
#include "model/history.h"

/* A copy of what events_log() compares, for the caller to clear. */
struct history events_copy(const struct history *history);

/* Adds the events between the two to the later one's log. They have neither dates in Unix time nor jobs yet. */
void events_log(const struct history *before, struct history *after, const struct link_limits *limits);
