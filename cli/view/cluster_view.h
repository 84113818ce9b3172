/* What the nodes' notes say when they are read together: the past week's link events, and which were shared. */
#pragma once

#include "cli/view/hosts.h"
#include "config/config.h"
#include "slurm/nodes.h"

/* A fabric event, or the losses of one piece of maintenance. */
struct shared_loss {
	enum event_cause cause;
	const char *switch_name; /* empty if it is not known */
	unsigned switch_hosts;	 /* 0 if it is not known */
	int64_t after, before;	 /* around all its losses */
	struct hosts nodes;
};

struct noted_event {
	const struct slurm_node *node;
	const struct link_event *event;
	const struct shared_loss *shared; /* or NULL */
	int64_t own_count;		  /* what the others do not share of its count */
};

struct cluster_view {
	const struct node_table *notes;
	const struct config_file *config;
	int64_t now;
	struct noted_event *events; /* oldest first */
	size_t event_count;
	const struct noted_event **by_node; /* a place for each event of each note */
	size_t *first_slots;		    /* where each node's places start */
	struct shared_loss *shared;
	struct shared_loss **latest_shared; /* the same, the latest first */
	size_t shared_count;
};

/* The notes and the config must outlive the view, which is to be freed even on failure. */
int cluster_view_build(struct cluster_view *view, const struct node_table *notes, const struct config_file *config,
		       int64_t now, struct error *error);
void cluster_view_free(struct cluster_view *view);

/* Whether this host's config leaves Publish= on for the node. */
bool cluster_view_publishes(const struct cluster_view *view, const char *node);

/* One of a node's events, by its place in the note; NULL if it is past a note's week. */
const struct noted_event *cluster_view_event(const struct cluster_view *view, const struct slurm_node *node,
					     unsigned place);

/* The event's own cause, or what the other nodes' notes show it to be. */
enum event_cause cluster_view_cause(const struct noted_event *noted);
