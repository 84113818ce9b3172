/* How the cluster stands: the nodes that have something to tell, grouped by state, fault and switch. */
#pragma once

#include "admin/fault.h"
#include "admin/observed.h"
#include "report/paint.h"

/* In the order of the screen. */
enum standing {
	STANDING_DRAINED,
	STANDING_ANNOTATED,  /* an admin has added to our reason */
	STANDING_TAKEN_OVER, /* it fails, and the reason has none of our words */
	STANDING_DOWN,	     /* it fails, and Slurm gives it no jobs anyway */
	STANDING_FAILING,    /* and in service */
	STANDING_WOULD_DRAIN,
	STANDING_WARNED,
	STANDING_UNCHECKED, /* its own verdict is unknown */
	STANDING_UNREADABLE,
	STANDING_UNPUBLISHED,
	STANDING_COUNT,
};

struct status_node {
	const struct noted_node *node;
	enum standing standing;
	enum withheld withheld; /* for STANDING_FAILING */
	struct fault fault;
	int64_t since; /* 0 if it is not known */
};

struct status_group {
	const struct status_node *members; /* in natural order */
	struct hosts nodes;
};

/* The link events of one port, other than shared losses. */
struct status_link {
	const struct noted_event *latest;
	int64_t counts[EVENT_KIND_COUNT];
	int64_t total;
};

struct status {
	const struct cluster_view *view;
	bool whole;   /* nodes were named, so nothing is left off the screen */
	int64_t from; /* events count from this time */
	bool *chosen; /* for each of the view's nodes */
	size_t chosen_count;

	struct status_node *members;
	size_t member_count;
	struct status_group *groups; /* by standing, and then the largest first */
	size_t group_count;
	size_t counts[STANDING_COUNT];
	struct observed observed;

	struct status_link *links; /* those with events that can hurt a job, the most first */
	size_t link_count;
	struct hosts changed[EVENT_KIND_COUNT]; /* by the events that cannot */
	struct hosts incomplete;		/* their notes had no room for all events of the period */
};

/* `nodes` is a hostlist, "all", or NULL. The view must outlive the status, which is to be freed even on failure. */
int status_build(struct status *status, const struct cluster_view *view, const char *nodes, int64_t span,
		 struct error *error);
void status_free(struct status *status);

/* The worst among the chosen nodes. */
enum severity status_severity(const struct status *status);
enum severity status_standing_severity(enum standing standing);

/* Whether two nodes belong under one heading. */
bool status_same_section(const struct status_node *a, const struct status_node *b);

/* Whether it concerns the chosen nodes and the period. */
bool status_has_event(const struct status *status, const struct noted_event *noted);
bool status_has_own_event(const struct status *status, const struct noted_event *noted);
bool status_has_shared(const struct status *status, const struct shared_loss *shared);

void status_print(const struct status *status, const struct painter *painter);
void status_print_json(const struct status *status, FILE *out);
