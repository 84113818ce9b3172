/*
 * What the cluster knows: the nodes that have something to tell, grouped by state, finding and switch. `status`,
 * `drained` and `explain NODE` are views of it.
 */
#pragma once

#include "cli/common/paint.h"
#include "cli/view/event_words.h"
#include "cli/view/past_reason.h"

/* In the order of the screen. */
enum status_state {
	STATUS_DRAINED,
	STATUS_ANNOTATED,  /* an admin has added to our reason */
	STATUS_TAKEN_OVER, /* it fails, and the reason has none of our words */
	STATUS_DOWN,	   /* it fails, and Slurm gives it no jobs anyway */
	STATUS_FAILING,	   /* and in service */
	STATUS_WOULD_DRAIN,
	STATUS_MENDED, /* annotated, and sound again */
	STATUS_WARNED,
	STATUS_BAD_CONFIG,
	STATUS_UNCHECKED,
	STATUS_UNREADABLE,
	STATUS_INFO,
	STATUS_UNPUBLISHED,
	STATUS_POWERED_DOWN,
	STATUS_STATE_COUNT,
	STATUS_SOUND = STATUS_STATE_COUNT, /* it has nothing to tell, and is no member of the status */
};

/* Why a node fails in service, for which each enum why_in_service stands too, or why it is unchecked. */
enum status_why {
	WHY_NONE = IN_SERVICE_NONE,
	WHY_BAD_CONFIG = IN_SERVICE_COUNT,
	WHY_NO_STAMP,
	WHY_STALE,
	WHY_OLD_RELEASE,
	WHY_NO_PLACE,
	WHY_NODE_DOWN,
	WHY_COUNT,
};

struct status_node {
	const struct slurm_node *node;
	const struct node_note *note; /* an empty one if nobody keeps the node's own up to date */
	enum status_state state;
	enum status_why why;

	/* What it was drained for, or else its worst; SEVERITY_OFF for none. */
	struct node_finding finding;
	const struct node_finding *in_note; /* the same among the note's, or NULL */
	enum resume resume;
	bool is_our_drain;	/* ib-check made its drain, though an admin may have added to the reason */
	bool resumes_by_itself; /* a health check will lift that drain */
	bool passes;		/* it is being checked, and has neither a failure nor what it was drained for */
	bool is_mended;		/* it is still drained, but what it was drained for is gone */
	int64_t since;		/* 0 if it is not known */
	const char *aside;	/* " (not responding)" or the like, or nothing */
};

struct status_group {
	const struct status_node *members; /* in natural order */
	struct hosts nodes;
};

/* What the nodes' stamps are compared by. */
enum trait {
	TRAIT_VERSION,
	TRAIT_ACTION,
	TRAIT_CONFIG,
	TRAIT_COUNT,
};

/* A node's drains of the period that Action=observe, or MaxDrained, has kept back. */
struct kept_back {
	const struct slurm_node *node;
	const struct episode *latest; /* or else the first whose drain would have waited for an admin */
	size_t drains;
	int64_t seconds; /* for which they would have lasted, with ResumeAfter but without an admin's time */
};

/* What MaxDrained would make of the failures of the nodes that only observe, by this host's config. */
struct observed {
	size_t drains;
	bool at_most; /* the default also spares a node of each partition, and those take a call of their own */
	bool config_differs; /* it does not tell these nodes to observe, so they may have another MaxDrained too */
};

struct status {
	const struct cluster_view *view;
	struct status_node *members;
	size_t member_count;
	struct status_group *groups; /* by state, and then the largest first */
	size_t group_count;
	size_t counts[STATUS_STATE_COUNT];
	struct observed observed;
	struct host_groups dead;     /* by switch, of which `count` of the `total` links to hosts are down now */
	struct host_groups unsteady; /* by switch, if known; `count` is the losses of the link that shared most */
	struct kept_back *kept_back; /* by what kept them back, and then the longest first */
	size_t kept_back_count;
	struct host_groups kinds[TRAIT_COUNT]; /* the commonest first */
	struct hosts also_noted[CODE_COUNT];   /* they have a note with the code, but stand in another group */
	struct hosts doubtful;		       /* their last check would have turned a strict job away */

	struct link_tally *links; /* those with events that can hurt a job, the most first */
	size_t link_count;
	struct hosts changed[EVENT_KIND_COUNT]; /* by the events that cannot */
	struct hosts incomplete;		/* their notes had no room for all events of the period */
};

/* Drops the findings that a resume has forgiven, which stand in a node's note until its next check. */
void status_drop_forgiven(struct node_table *table);

struct status_node status_of_node(const struct cluster_view *view, const struct slurm_node *node);

/* Covers the view's chosen nodes. The view must outlive the status. */
void status_build(struct status *status, const struct cluster_view *view);
void status_free(struct status *status);

/* Stages of that. */
void status_judge_switches(struct status *status);
void status_count_observed(struct status *status);
void status_find_kept_back(struct status *status);

/* ResumeAfter in seconds, from the node's stamp or else from this host's config. */
int64_t status_resume_after(const struct cluster_view *view, const struct slurm_node *node);

/* "5f3a9c01", or "none" for a host without a config file. */
struct phrase status_config_name(uint32_t sum);

/* Whether the node fails, and only Action=observe and perhaps MaxDrained keep it in service. */
bool status_would_drain(const struct cluster_view *view, const struct slurm_node *node);

/* The worst among the chosen nodes. */
enum severity status_severity(const struct status *status);

/* Orders nodes by the heading that they stand under. */
int status_compare_sections(const struct status_node *a, const struct status_node *b);

/* A node's findings by number, `finding` first; NULL past the last. */
const struct node_finding *status_finding(const struct status_node *member, size_t place);

/* The switch that a finding is put down to, or NULL. */
const struct host_group *status_dead_switch(const struct status *status, const struct node_finding *finding);

#define DEAD_SWITCH_ADVICE "Check the switch and its power before any cable. Its nodes return by themselves."

extern const struct status_state_info {
	const char *name; /* in JSON */
	const char *heading, *total;
	enum severity severity;
	bool is_apart; /* its nodes are only counted, unless nodes were named */
} status_states[STATUS_SOUND + 1];

/* A line by value, as a phrase is. */
struct status_line {
	char text[REASON_SIZE];
};

/* NULL for WHY_NONE. */
const char *status_why_name(enum status_why why);

struct status_line status_heading(const struct status_node *member);

/* What to do about the nodes under that heading, where `explain` does not say; or NULL. */
const char *status_remedy(const struct status_node *member);

/* "mlx5_0:1 is DOWN, expected ACTIVE; switch port 3; fw 28.40.1000", and who must lift its drain. */
struct status_line status_message(const struct node_finding *finding, enum resume resume);

/* Prints "down on switch leaf-03". */
void status_print_cause(const struct status *status, const struct node_finding *finding, FILE *out);
