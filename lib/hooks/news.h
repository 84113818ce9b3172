/*
 * A node's news: its link events go to the system log and to the jobs that were there, and its note to its Slurm
 * comment. What the controller cannot take now stays in the event log, and the next check tries again.
 */
#pragma once

#include "check/check.h"
#include "model/event_log.h"

/* A step that has just ended in failure on this node. */
struct failed_step {
	uint32_t job;
	bool is_script;
	FILE *output; /* takes the lines that the controller cannot pass on */
};

/* Whether there is anything to tell. This one asks nobody, and needs libc alone. */
bool news_is_due(const struct check *check);

/* `step` may be NULL. */
void news_tell(const struct check *check, const struct failed_step *step);

/* The note that the node should have, and whether its comment must be looked at for that. */
void news_compose(const struct check *check, const struct event_log *log, struct node_note *note);
bool news_note_is_due(const struct check *check, struct event_log *log);

/* Tells one note from another, whatever their running counts. 0 if there is nothing to tell. */
uint32_t news_fingerprint(const struct node_note *note);

/* The part of news_tell() that logs the events and tells their jobs. */
int news_tell_jobs(const struct check *check, const struct failed_step *step, struct error *error);
