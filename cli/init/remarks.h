/* What init says of a node beside its lines. Nodes with the same remark are named together. */
#pragma once

#include "cli/init/profile.h"

#define REMARK_SIZE 512

/* The nodes that get the same lines, as far as a remark needs them. */
struct norm {
	const struct profile *standard;
	const struct profile *typical; /* one with the commonest boards, and of those the commonest firmware */
};

struct description {
	char text[256];
};

/* "8 InfiniBand ports at 400 Gb/s" */
struct description remarks_describe(const struct profile *node);

/* Writes what is odd about a node in one respect, or leaves the remark empty. */
typedef void remarker(const struct norm *norm, const struct profile *node, char *remark);

/* In the order in which they are printed, and ending with NULL. */
extern remarker *const remarks_all[];

/* Lines that only the admin can tell to be right, so they are offered as comments. */
struct offer {
	const char *advice;
	remarker *write; /* gives the keys that follow NodeName= */
};

/* Ends with a NULL advice. */
extern const struct offer remarks_offers[];
