/*
 * Our notes on a job; policy/comment.h has their form. The Comment reaches the job's next prolog by itself, and the
 * AdminComment reaches sacct whatever AccountingStoreFlags says. Either may have no place for a note, and a
 * job_submit plugin may refuse or undo any update.
 */
#pragma once

#include <stdint.h>

#include "policy/comment.h"
#include "util/error.h"

enum job_comment {
	JOB_COMMENT,
	JOB_ADMIN_COMMENT,
};

/* Reads "WHAT NODE (MOVE of 3): SUMMARY". */
struct job_note {
	const char *what, *node;
	unsigned move; /* 0 for none */
	const char *summary;
};

/* Adds a note to what the comment holds. One that takes no notes is left as it is, which is no failure. */
int job_notes_add(uint32_t job, enum job_comment which, const struct job_note *note, struct error *error);

/* Whether the job's next prolog will count this many moves. */
bool job_notes_count(uint32_t job, unsigned moves);

/* Gives the last move that the job's AdminComment tells of, or nothing. */
int job_notes_last_move(uint32_t job, char note[REASON_SIZE], struct error *error);
