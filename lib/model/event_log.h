/* A node's latest link events, and whom it has told of them. `flap` is judged from this log alone. */
#pragma once

#include "model/link_event.h"

#define LOGGED_EVENTS 256
#define JOB_LIST_SIZE 1536

struct logged_event {
	struct link_event event; /* `before` is 0 until the check has dated it */
	char adapter[NAME_SIZE]; /* its key in the history, which outlasts a new name */
	unsigned port;
	int64_t since, found; /* the checks before and after it, on the history's lifetime */

	/*
	 * `flaps` is how many of the losses the port's own counter shows: a port that falls to INIT while a subnet
	 * manager takes over has kept its link. `discounted` is how many of those came during maintenance, or were
	 * shared with other nodes. Only the rest count towards `flap`.
	 */
	int64_t flaps, discounted;
	bool is_unreviewed; /* the controller has yet to say whether the node was under maintenance */
	bool is_new;	    /* it has yet to go into the system log */

	/* The jobs that may have been on the node and have yet to be told, with commas. The first is the latest. */
	char jobs[JOB_LIST_SIZE];
};

struct event_log {
	int64_t incomplete_before; /* events up to this time were dropped for lack of room; 0 if none was */
	size_t count;
	struct logged_event *events; /* oldest first */
};

#define for_each_logged(each, log) for_each_in(each, (log)->events, (log)->count)

/* Adds an event. A burst of errors that goes on since the last check is added to that event, and dated anew. */
void event_log_add(struct event_log *log, const struct logged_event *added);

/* Drops the events that are a week old in Unix time, but none that may still count towards a flap. */
void event_log_expire(struct event_log *log, int64_t unix_time, int64_t lifetime);

/* Adds those events of the node's note that are older than the log's, as after a boot without a disk. */
void event_log_adopt(struct event_log *log, const struct link_event *events, size_t count);

/* Whether an event has yet to be logged or told. */
bool event_log_is_pending(const struct event_log *log);

/* How many of an event's losses count towards `flap`. */
int64_t event_log_counted(const struct logged_event *logged);

/* The same for all of a port's losses that surely came since then. */
int64_t event_log_flaps(const struct event_log *log, const char *adapter, unsigned port, int64_t since);

bool event_log_is_on(const struct logged_event *logged, const char *adapter, unsigned port);

/* The losses stay in the log, but no longer count. NULL stands for every adapter, and 0 for every port. */
void event_log_forgive(struct event_log *log, const char *adapter, unsigned port);
