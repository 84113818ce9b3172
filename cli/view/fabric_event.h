/*
 * Which link losses are the fabric's. Losses form a fabric event when most hosts known on their switch lost their
 * links in the same few minutes or, where the switch is not known, more hosts than MaxDrained allows. This is
 * blame, for reports: no drain rests on it.
 */
#pragma once

#include <stddef.h>

#include "model/node_note.h"

/* A loss is dated by the two checks around it. Two are in the same few minutes if this many seconds join them. */
#define FABRIC_EVENT_SLACK 180

struct node_loss {
	const char *node, *host; /* several nodes can share one host, and so its links */
	struct link_event event;

	/* What fabric_event_find() makes of it. */
	unsigned fabric_event; /* from 1, the same for all losses of one event; 0 if it is in none */
	int64_t shared;	       /* how much of its count the others share; a bad cable loses its link more often */
};

/* Starts as all zero. The caller frees the items, and keeps the names alive until then. */
struct loss_list {
	struct node_loss *items;
	size_t count;
};

/* How many links must share a loss. `switch_hosts` is 0 where the switch is not known. */
unsigned fabric_event_quorum(unsigned switch_hosts, unsigned max_drained);

/* Returns the new item, or NULL for lack of memory. */
struct node_loss *fabric_event_add(struct loss_list *list, const char *node, const char *host,
				   const struct link_event *event);

/* Judges every loss, and keeps their order. Returns how many fabric events there are, or -1 for lack of memory. */
int fabric_event_find(struct loss_list *list, unsigned max_drained);
