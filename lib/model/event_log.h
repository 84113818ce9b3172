/* A node's own list of its latest link events, and what it has done about them. */
#pragma once

#include "model/node_note.h"

#define LOGGED_EVENTS 64

struct logged_event {
	struct link_event event;
	int64_t loss_after; /* for a loss: `after` of that loss in the port's history */
	bool reported;	    /* it is in the system log, with the jobs that were on the node */
	bool told;	    /* those of them that still run have been told */
};

struct event_log {
	char finding[2 * NAME_SIZE]; /* the code and the port of the node's worst finding, or nothing */
	int64_t finding_since;
	int64_t incomplete_before; /* as in the note */
	uint32_t published;	   /* a hash of the note that stands in the node's comment; 0 for none */
	unsigned count;
	struct logged_event events[LOGGED_EVENTS]; /* oldest first */
};
