/*
 * What the cluster knows: the nodes that have something to tell, grouped by state, finding and switch. `status`,
 * `drained` and `explain NODE` are views of it.
 */
#pragma once

#include "cli/view/kept_back.h"
#include "cli/view/past_reason.h"
#include "output/paint.h"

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
	STATUS_NOTED,
	STATUS_UNPUBLISHED,
	STATUS_POWERED_DOWN,
	STATUS_STATE_COUNT,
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
	bool is_mended; /* it is still drained, but what it was drained for is gone */
	int64_t since;	/* 0 if it is not known */
};

struct status_group {
	const struct status_node *members; /* in natural order */
	struct hosts nodes;
};

/* Most of its links to hosts are down now. */
struct dead_switch {
	const char *name;
	unsigned down, links;
	struct hosts nodes;
};

struct status_version {
	const char *name;
	struct hosts nodes;
};

/* The link events of one port, other than shared losses. */
struct status_link {
	const struct noted_event *latest;
	int64_t counts[EVENT_KIND_COUNT];
	int64_t total;
};

/* In Unix time. */
struct period {
	int64_t from, to;
};

struct status {
	const struct cluster_view *view;
	bool whole;	      /* nodes were named, so nothing is left off the screen */
	struct period period; /* of the events; no longer ago than notes remember */
	bool *chosen;	      /* for each of the view's nodes */
	size_t chosen_count;

	struct status_node *members;
	size_t member_count;
	struct status_group *groups; /* by state, and then the largest first */
	size_t group_count;
	size_t counts[STATUS_STATE_COUNT];
	struct observed observed;
	struct dead_switch *dead; /* of the chosen nodes, by name */
	size_t dead_count;
	struct status_version *versions; /* the commonest first */
	size_t version_count;
	struct hosts doubtful; /* their last check would have turned a strict job away */

	struct status_link *links; /* those with events that can hurt a job, the most first */
	size_t link_count;
	struct hosts changed[EVENT_KIND_COUNT]; /* by the events that cannot */
	struct hosts incomplete;		/* their notes had no room for all events of the period */
};

/* `nodes` is a hostlist, "all", or NULL. The view must outlive the status, which is to be freed even on failure. */
int status_build(struct status *status, const struct cluster_view *view, const char *nodes, struct period period,
		 struct error *error);
void status_free(struct status *status);

/* Two stages of that. Each returns false if memory ran out. */
bool status_find_dead_switches(struct status *status);
bool status_sort_events(struct status *status);

/* The worst among the chosen nodes. */
enum severity status_severity(const struct status *status);

bool status_is_chosen(const struct status *status, const struct slurm_node *node);

/* Whether two nodes belong under one heading. */
bool status_same_section(const struct status_node *a, const struct status_node *b);

/* Whether a drained node is being checked, and has neither a failure nor what it was drained for. */
bool status_passes(const struct status_node *member, int64_t now);

/* A node's findings in turn, from `finding` on; NULL past the last. */
const struct node_finding *status_finding(const struct status_node *member, size_t place);

/* The switch that a finding is put down to, or NULL. */
const struct dead_switch *status_dead_switch(const struct status *status, const struct node_finding *finding);

/* Whether it concerns the chosen nodes and the period. */
bool status_has_event(const struct status *status, const struct noted_event *noted);
bool status_has_own_event(const struct status *status, const struct noted_event *noted);
bool status_has_shared(const struct status *status, const struct shared_loss *shared);

void status_print(const struct status *status, const struct painter *painter);
void status_print_json(const struct status *status, FILE *out);
void status_print_drained(const struct status *status, const struct painter *painter);
void status_print_drained_json(const struct status *status, FILE *out);

/* Prints the advice and the repair tickets for all findings of the chosen nodes. */
void status_explain(const struct status *status, const struct painter *painter);
