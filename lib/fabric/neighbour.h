/* What a port can learn one hop away, and from its subnet manager. */
#pragma once

#include "fabric/mads.h"
#include "model/snapshot.h"

/* As sminfo has, since a manager that is working out routes is slow to answer. */
#define MANAGER_PATIENCE ((struct patience){ 1000, 3 })

struct question {
	char device[NAME_SIZE];
	unsigned port;
	bool manager, counters; /* what to ask besides the far end and its widths */
	struct patience patience, manager_patience;
};

/* Whether the port's kind and state let it take a query. */
bool neighbour_is_askable(const struct snapshot *snapshot, const struct port *port);

/*
 * Whether sysfs, under a root that may be NULL, shows a multi-plane port, which takes
 * none. It belongs in an errand.
 */
bool neighbour_is_multi_plane(const char *root, const char *device, unsigned port);

/* Fills in the answers as they come, so that those before a hang are kept. It belongs in an errand. */
void neighbour_ask(const struct question *question, struct answers *answers);

/* Asks the subnet manager at a LID, which is 0 for a port that knows of none. */
enum trial neighbour_ask_manager(struct mads *mads, unsigned lid, struct patience patience);
