/*
 * Our notes in a job's Comment and AdminComment: `[ib-check: moved off n3 (1 of 3): ib:slow ...]`. Nothing else
 * travels with a requeued job, so the notes also count its moves and carry the reason to its output.
 */
#pragma once

#include <stdbool.h>

#include "model/reason.h"

#define COMMENT_SIZE 1025 /* slurmctld takes 1024 bytes */

#define COMMENT_MOVED "moved off"

/* A comment takes no note if its owner's text leaves no room, or looks like JSON, which a note would spoil. */
bool comment_takes_notes(const char *comment);

/*
 * `what` may be empty, and `move` is 0 for one that is not counted. Returns false, changing nothing, if the comment
 * takes no notes.
 */
bool comment_add(char comment[COMMENT_SIZE], const char *what, const char *node, unsigned move,
		 const char *summary);

/* The counted moves so far. A comment that takes no notes cannot tell, so there every restart counts. */
unsigned comment_moves(const char *comment, unsigned restarts);

/* Gives the next note of a link event, "n2: ...", as clean text. Returns where to go on from, or NULL for none. */
const char *comment_next_event(const char *from, char note[REASON_SIZE]);

/* Gives the last note of a move as clean text, or nothing. The comment is untrusted, and may be NULL. */
void comment_last_note(const char *comment, char note[REASON_SIZE]);
