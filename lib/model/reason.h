/*
 * The drain reason: `ib:CODE PORT what was seen, what was expected; where [ib-check]`. It is also the only state
 * that ib-check keeps in the controller, so all that one node must know of another's drain is read back from it.
 */
#pragma once

#include "model/verdict.h"

#define SUMMARY_SIZE 400
#define REASON_SIZE 480

/* Why a drain is left for an admin to lift. */
enum resume {
	RESUME_WHEN_CLEAN,
	RESUME_BY_HAND_ERRORS,
	RESUME_BY_HAND_REPEATED,
	RESUME_BY_PINGPONG,
};

/* What a reason of ours says. */
struct reason {
	char text[REASON_SIZE]; /* without what Slurm appended */
	bool appended;		/* Slurm did append something */
	int code;		/* -1 for one from a later release */
	enum resume resume;
	bool endangers_fabric;
};

/* Writes a finding as a reason without its end: the form in which users and logs get it. */
void reason_summarize(char summary[SUMMARY_SIZE], const struct finding *finding);

/* The same from a finding's parts. The subject is one word; `remote` may be NULL. */
void reason_summarize_parts(char summary[SUMMARY_SIZE], enum code code, const char *subject, const char *message,
			    const struct remote_port *remote);

/* Makes a drain reason of a summary. */
void reason_compose(char reason[REASON_SIZE], const char *summary, enum resume resume);

/* The code of a summary or a reason; -1 for any other text, and for a code of a later release. */
int reason_code(const char *text);

/* Returns whether the text, which may be NULL, is a reason of ours, and if so fills in what it says. */
bool reason_parse(const char *text, struct reason *reason);
