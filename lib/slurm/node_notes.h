/* Every node's state and note, from one call to the controller. */
#pragma once

#include "model/node_note.h"
#include "policy/drain.h"

struct noted_node {
	char *name;
	char *host;   /* several nodes can share one */
	char *reason; /* empty unless it is drained or down */
	int64_t reason_time;
	struct node_state state;
	bool drained; /* by anybody */
	bool down;    /* or rebooting, or powered down */
	bool silent;  /* it does not answer the controller, so its note may be out of date */
	bool has_jobs;
	enum note_status note_status;
	const struct node_note *note; /* that of an ok node, unless one was read */
};

struct node_notes {
	struct noted_node *nodes; /* in natural order */
	size_t count;
};

/* The result is to be freed even on failure. */
int node_notes_load(struct node_notes *notes, struct error *error);

/* The same for one node, which costs the controller far less. A node that it does not know gives none. */
int node_notes_load_one(const char *node, struct node_notes *notes, struct error *error);

/* Loads the table afresh, in the place of what `notes` holds, and returns that node; or NULL. */
const struct noted_node *node_notes_reload(struct node_notes *notes, const char *node, struct error *error);

/* Leaves it empty. */
void node_notes_free(struct node_notes *notes);

/* Returns NULL for a node that Slurm does not show. */
const struct noted_node *node_notes_find(const struct node_notes *notes, const char *name);
