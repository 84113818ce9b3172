/* What the nodes' notes say when they are read together: the past week's link events, and which were shared. */
#pragma once

#include <stdio.h>

#include "config/config.h"
#include "slurm/nodes.h"

struct hosts {
	const char **names; /* which must outlive it */
	size_t count;	    /* a name counts as often as it was added, until hosts_finish() */
	char *list;
};

void hosts_add(struct hosts *hosts, const char *name);

/* Drops repeated names, and sets the list, which it also returns. */
const char *hosts_finish(struct hosts *hosts);
void hosts_free(struct hosts *hosts);

/*
 * Prints a hostlist. Unless it is to be whole, one that would fill lines ends in "...". Returns whether it was cut.
 */
bool hosts_print_list(const char *list, bool whole, FILE *out);

/* Nodes that have a name in common, such as their switch's or their version's. */
struct host_group {
	char name[LABEL_SIZE]; /* first, for array_by_text() */
	struct hosts nodes;
	int64_t count, total, latest; /* for the owner's use */
};

/* All zero is an empty one. */
struct host_groups {
	struct host_group *items;
	size_t count;
};

/* Adds a node under a name. Returns its group, whose figures may be raised until the next call. */
struct host_group *host_groups_add(struct host_groups *groups, const char *name, const char *node);

/* Leaves one group of each name, in natural order, with the highest of each figure. */
void host_groups_finish(struct host_groups *groups);
void host_groups_free(struct host_groups *groups);

/* A fabric event, or the losses of one piece of maintenance. */
struct shared_event {
	enum event_cause cause;
	const char *switch_name; /* empty if it is not known */
	unsigned switch_hosts;	 /* 0 if it is not known */
	int64_t after, before;	 /* around all its losses */
	struct hosts nodes;
};

struct noted_event {
	const struct slurm_node *node;
	const struct link_event *event;
	const struct shared_event *shared; /* or NULL */
	int64_t own_count;		   /* what the others do not share of its count */
	size_t place_by_switch;		   /* of a loss, while the view is built */
};

/* In Unix time. */
struct period {
	int64_t from, to;
};

struct cluster_view {
	const struct node_table *notes;
	const struct config_file *config;
	int64_t now;
	struct noted_event *events; /* oldest first */
	size_t event_count;
	struct noted_event **by_node; /* a place for each event of each note */
	size_t *first_slots;	      /* where each node's places start */
	struct noted_event **losses;  /* by whether they were planned, then by switch, and then oldest first */
	size_t loss_count;
	struct shared_event **shared; /* the latest first */
	size_t shared_count;

	struct period period; /* no longer ago than notes remember */
	bool *chosen;	      /* for each node */
	size_t chosen_count;
	bool nodes_are_named; /* so nothing is left off the screen */
};

/* The notes and the config must outlive the view. */
void cluster_view_build(struct cluster_view *view, const struct node_table *notes, const struct config_file *config,
			int64_t now);
void cluster_view_free(struct cluster_view *view);

/* Whether this host's config leaves Publish= on for the node. */
bool cluster_view_publishes(const struct cluster_view *view, const char *node);

/* One of a node's events, by its place in the note; NULL if it is past a note's week. */
const struct noted_event *cluster_view_event(const struct cluster_view *view, const struct slurm_node *node,
					     size_t place);

/* Chooses what a command is to show. `nodes` is a hostlist, "all", or NULL. */
int cluster_view_choose(struct cluster_view *view, const char *nodes, struct period period, struct error *error);

/* Whether it concerns the chosen nodes and period. An event is a node's own unless it was wholly shared. */
bool cluster_view_has_node(const struct cluster_view *view, const struct slurm_node *node);
bool cluster_view_has_event(const struct cluster_view *view, const struct noted_event *noted);
bool cluster_view_has_own_event(const struct cluster_view *view, const struct noted_event *noted);
bool cluster_view_has_shared(const struct cluster_view *view, const struct shared_event *shared);

/* Whether it reaches into the chosen period. */
bool cluster_view_has_episode(const struct cluster_view *view, const struct episode *episode);
