/*
 * Our remarks in a job's Comment and AdminComment: `[ib-check: moved off n3 (run 2): ib:down ...]`. They are for
 * people, and nothing that is done to a job depends on one. A remark of the first run does not name the run.
 */
#pragma once

#include <stdbool.h>

#include "model/reason.h"

#define COMMENT_SIZE 1025 /* slurmctld takes 1024 bytes */

enum remark_kind {
	REMARK_EVENT, /* a link event that the job was told of */
	REMARK_MOVED,
	REMARK_RESTARTED,
	REMARK_ENDED,
	REMARK_REFUSED,
	REMARK_KIND_COUNT,
};

struct remark {
	enum remark_kind kind;
	char node[NODE_NAME_SIZE];
	unsigned restarts; /* of the job, when the remark was made */
	char text[REASON_SIZE];
};

struct remark remark_make(enum remark_kind kind, const char *node, unsigned restarts, const char *text);

/* A comment takes none if its owner's text leaves no room, or is a program's data, which a remark would spoil. */
bool remark_fits(const char *comment);

/* Older remarks make room. Returns false, changing nothing, if the comment takes none or has this one already. */
bool remark_add(char comment[COMMENT_SIZE], const struct remark *remark);

/* Reads the next remark of a comment, which is untrusted. Returns where to go on from, or NULL for none. */
const char *remark_next(const char *from, struct remark *remark);

/* Says why we requeued the run before this one, "moved off n2: ...", or nothing. The comment may be NULL. */
void remark_why_requeued(const char *comment, unsigned restarts, char why[REASON_SIZE]);
