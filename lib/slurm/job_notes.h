/*
 * Our notes on a job; policy/comment.h has their form. The Comment reaches the job's next prolog by itself, and the
 * AdminComment reaches sacct whatever AccountingStoreFlags says. Either may have no place for a note, and a
 * job_submit plugin may refuse or undo any update.
 */
#pragma once

#include <stdint.h>

#include "policy/comment.h"
#include "util/error.h"

/*
 * Adds a note to both comments, or a report to the one that jobs_load() reads.
 * Fails unless jobs_load() will find the note, or enough other reports that say as much.
 */
int job_notes_add(uint32_t job, const struct job_note *note, struct error *error);

/* Link events go into the AdminComment alone, and only while it is no longer than this. */
#define ROOM_FOR_EVENTS (COMMENT_SIZE * 2 / 3)
int job_notes_add_events(uint32_t job, const struct job_note *notes, unsigned count, struct error *error);
