/*
 * MaxDrained. Nodes have no lock in common, so each drains itself, counts, and undoes its drain unless it has seen
 * a count within the cap. Whichever node sees that last has counted all that stay, so they cannot be too many.
 */
#pragma once

#include "config/config.h"

/* Our drains among the nodes that a cap holds for, other than this node's and those for 1X SDR. */
struct census {
	unsigned nodes;	 /* all of them, drained or not */
	unsigned others; /* drains */
	unsigned ahead;	 /* those of them that are older, or as old and first by name */
};

enum cap_ruling {
	CAP_KEEP,
	CAP_WAIT, /* too many, but it is for later ones to give way */
	CAP_UNDO,
};

unsigned cap_limit(const struct cap *cap, const struct census *census);

/* Before a drain, only CAP_KEEP lets it be made. */
enum cap_ruling cap_rule(const struct cap *cap, const struct census *census);
