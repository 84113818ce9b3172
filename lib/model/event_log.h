/* A node's own list of its latest link events, and what it has done about them. */
#pragma once

#include "model/node_note.h"

#define LOGGED_EVENTS 64
#define NODES_OF_A_HOST 16
#define JOB_LIST_SIZE 1536

struct logged_event {
	struct link_event event;
	int64_t loss_after; /* for a loss: `after` of that loss in the port's history */
	int64_t excused;    /* how many of a loss's count were the fabric's, or planned work */
	unsigned reviews;   /* how often the controller has been asked about the cause of a loss */
	uint32_t serial;    /* finds it in a log that has been loaded again; 0 if it was adopted */
	bool is_new;	    /* it has yet to go into the system log */

	/* The jobs that may have been on the node and have yet to be told, with commas. The first is the latest. */
	char jobs[JOB_LIST_SIZE];
};

/* What a node's comment was last seen to hold. */
struct publication {
	char node[NODE_NAME_SIZE];
	uint32_t fingerprint; /* of our note; 0 for none */
	int64_t at;	      /* in Unix time; 0 if the comment was never read */
};

struct event_log {
	int64_t incomplete_before; /* as in the note */
	unsigned publication_count;
	struct publication publications[NODES_OF_A_HOST];
	uint32_t serial; /* the last one given */
	unsigned count;
	struct logged_event events[LOGGED_EVENTS]; /* oldest first */
};

#define for_each_logged(each, log)                                                                                 \
	for (struct logged_event * (each) = (log)->events; (each) < (log)->events + (log)->count; (each)++)

/* Adds an event. Errors that carry on from the last check only lengthen their burst. */
void event_log_add(struct event_log *log, const struct logged_event *added);

/* Drops the events that were found before a time. */
void event_log_expire(struct event_log *log, int64_t time);

/* Takes in the events of the node's published note that are older than its own, as after a boot without a disk. */
void event_log_adopt(struct event_log *log, const struct node_note *note);

/* Returns NULL if the event has been dropped. */
struct logged_event *event_log_find(struct event_log *log, uint32_t serial);

/* Whether an event has yet to be logged or told. */
bool event_log_is_pending(const struct event_log *log);

/* Whether it is a loss that this node found, and has yet to ask the controller about. */
bool event_log_is_unreviewed(const struct logged_event *logged);

/* Fills in the note's events. */
void event_log_to_note(const struct event_log *log, struct node_note *note);

/* Finds the node's, or adds an empty one. */
struct publication *event_log_publication(struct event_log *log, const char *node);
