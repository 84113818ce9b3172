/* A fault, as read back from a drain reason or from the summary in a node's note. */
#pragma once

#include "model/reason.h"

#define FAULT_MARK " [ib-check]"

/* What the text does not say is empty, or 0. */
struct fault {
	char code[NAME_SIZE];
	int rank; /* the code's place in their table; -1 for one of a later release */
	char subject[NAME_SIZE];
	char switch_name[SUMMARY_SIZE];
	int64_t switch_port;
	char message[REASON_SIZE]; /* all between the code and the mark, but the switch's name */
};

/* Reads "ib:CODE SUBJECT message; switch NAME port N; ... [ib-check]", which may be cut anywhere. */
void fault_read(struct fault *fault, const char *text);

/* Where our words start in a reason that an admin may have added to or cut; NULL if it has none. */
const char *fault_find(const char *reason);

/* Orders by code, and then by switch. */
int fault_compare(const struct fault *a, const struct fault *b);
