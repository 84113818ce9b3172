/* Our drains, grouped by code and switch so that a fault which they share stands out. */
#pragma once

#include "admin/fault.h"
#include "report/paint.h"
#include "slurm/nodes.h"

struct drained_node {
	const struct drain *drain;
	struct fault fault;
};

struct drain_group {
	const struct drained_node *members; /* in natural order */
	size_t count;
	char *nodes; /* a hostlist */
};

struct drained {
	struct drained_node *members;
	size_t member_count;
	struct drain_group *groups; /* the largest first */
	size_t group_count;
};

/* The drains must outlive the result, which is to be freed even on failure. */
int drained_group(struct drained *drained, const struct drain *drains, size_t count, struct error *error);
void drained_free(struct drained *drained);

void drained_print(const struct drained *drained, time_t now, const struct painter *painter);
void drained_print_json(const struct drained *drained, time_t now, FILE *out);
