/*
 * Our notes in a job's Comment and AdminComment: `[ib-check: moved off n3 (1 of 3, run 2): ib:down ...]`. Nothing
 * else passes between a job's nodes, or travels with a requeued job. A note of the first run does not name it.
 */
#pragma once

#include <stdbool.h>

#include "model/reason.h"
#include "policy/placement.h"

#define COMMENT_SIZE 1025 /* slurmctld takes 1024 bytes */

enum job_note_kind {
	JOB_NOTE_EVENT, /* a link event that the job was told of */
	JOB_NOTE_MOVED,
	JOB_NOTE_RESTARTED,
	JOB_NOTE_ENDED,
	JOB_NOTE_REFUSED,

	/* Reports, from any node to the job's first. They go when that node has acted on them. */
	JOB_NOTE_FAILURE, /* of a link or a port, under the running job */
	JOB_NOTE_OBJECTION,
};

struct job_note {
	enum job_note_kind kind;
	enum objection objection;
	char node[NODE_NAME_SIZE];
	unsigned count;	   /* towards MOST_MOVES; 0 for a note that is not counted */
	unsigned restarts; /* of the job, when the note was made */
	char text[REASON_SIZE];
};

/* The reports of one run, the strongest first. More would not fit in a comment. */
#define MOST_REPORTS 16

struct job_reports {
	unsigned count;
	struct job_note notes[MOST_REPORTS];
};

struct job_note comment_note(enum job_note_kind kind, const char *node, unsigned restarts, const char *text);

/* A comment takes no note if its owner's text leaves no room, or is a program's data, which a note would spoil. */
bool comment_takes_notes(const char *comment);

/* Returns false, changing nothing, if the comment takes no notes. Older notes make room. */
bool comment_add(char comment[COMMENT_SIZE], const struct job_note *note);

/* Reads the next note of a comment, which is untrusted. Returns where to go on from, or NULL for none. */
const char *comment_next(const char *from, struct job_note *note);

/* Whether the comment has a note of this kind, node, count and run, and for a link event this text. */
bool comment_has(const char *comment, const struct job_note *note);

/* The job's counted moves or restarts. Where a report could push the count out, every restart counts. */
unsigned comment_count(const char *comment, enum job_note_kind kind, unsigned restarts);

void comment_reports(const char *comment, enum job_note_kind kind, unsigned restarts, struct job_reports *reports);

/* Says how we requeued the run before this one, "moved off n2: ...", or nothing. The comment may be NULL. */
void comment_why_requeued(const char *comment, unsigned restarts, char why[REASON_SIZE]);
