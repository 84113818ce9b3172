/*
 * The drain reason: `ib:CODE PORT what was seen, what was expected; where [ib-check]`. It is also the only state
 * that ib-check keeps in the controller, so all that one node must know of another's drain is read back from it.
 */
#pragma once

#include "model/verdict.h"

#define SUMMARY_SIZE 400
#define REASON_SIZE 480

/* A finding as a value that outlasts its check: in a note, in a drain reason, or from a test on another host. */
struct node_finding {
	enum code code;
	enum severity severity;
	bool endangers_fabric;
	bool has_lost_fabric; /* only a drain reason says so */
	int64_t since; /* when that code was first found on that subject, in Unix time; 0 if it is not known */
	char subject[NAME_SIZE];
	char message[MESSAGE_SIZE];
	struct remote_port remote;
	char pci[PCI_SIZE], firmware[LABEL_SIZE]; /* of its adapter, where they are known */
};

/* Who lifts a drain. All but the first wait for an admin, or for `verify`. */
enum resume {
	RESUME_WHEN_CLEAN,
	RESUME_BY_HAND_ERRORS,
	RESUME_BY_HAND_REPEATED,
	RESUME_BY_PINGPONG,
	RESUME_BY_VERIFY,
	RESUME_COUNT,
};

/* What a reason of ours says. */
struct reason {
	int code; /* -1 for one from a later release */
	enum resume resume;
	bool endangers_fabric, has_lost_fabric;
	bool appended;		/* Slurm has appended something */
	char text[REASON_SIZE]; /* without that */
};

struct node_finding reason_finding_of(const struct finding *finding);

/* Writes a finding for users and logs: as a drain reason, but with no hint on resuming and no [ib-check]. */
void reason_summarize(char summary[SUMMARY_SIZE], const struct node_finding *finding);

/* The same from a finding's parts. The subject is one word; `remote` may be NULL. */
void reason_summarize_parts(char summary[SUMMARY_SIZE], enum code code, const char *subject, const char *message,
			    const struct remote_port *remote);

/* The same for a verdict's worst finding. An `ok` verdict leaves the summary as it is. */
void reason_summarize_verdict(char summary[SUMMARY_SIZE], const struct verdict *verdict);

/* Makes a drain reason of a summary. */
void reason_compose(char reason[REASON_SIZE], const char *summary, enum resume resume);

/* Reads a summary or a reason back. Returns false for any other text, and for a code of a later release. */
bool reason_read_finding(const char *text, struct node_finding *finding);

/* The same for a drain reason of ours that has an admin's words around it, or none. */
bool reason_find_finding(const char *text, struct node_finding *finding);

/* Returns whether the text, which may be NULL, is a reason of ours, and if so fills in what it says. */
bool reason_parse(const char *text, struct reason *reason);
