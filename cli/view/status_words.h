/* The words that the views of a status share. */
#pragma once

#include "cli/view/status.h"

#define DEAD_SWITCH_ADVICE "Check the switch and its power before any cable. Its nodes return by themselves."

extern const struct status_state_info {
	const char *name; /* in JSON */
	const char *heading, *total;
	enum severity severity;
	bool is_apart; /* its nodes are only counted, unless nodes were named */
} status_states[STATUS_STATE_COUNT];

/* A line by value, as a phrase is. */
struct status_line {
	char text[REASON_SIZE];
};

/* NULL for WHY_NONE. */
const char *status_why_name(enum status_why why);

struct status_line status_heading(const struct status_node *member);

/* What to do about the nodes under that heading, where `explain` does not say; or NULL. */
const char *status_next_step(const struct status_node *member);

/* "mlx5_0:1 is DOWN, expected ACTIVE; switch port 3; fw 28.40.1000", and who must lift its drain. */
struct status_line status_message(const struct node_finding *finding, enum resume resume);

/* " (not responding)" or the like, or nothing. */
const char *status_remark(const struct status *status, const struct status_node *member);

/* Prints "down on switch leaf-03". */
void status_print_cause(const struct status *status, const struct node_finding *finding,
			const struct painter *painter);

/* Prints a line: "  n1: mlx5_3:1 had 3 losses, the latest at about 06:58 (switch leaf-03 port 1)". */
void status_print_link(const struct status_link *link, FILE *out);
