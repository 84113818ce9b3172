/* Our drains, grouped by code and switch so that a fault which they share stands out. */
#pragma once

#include "report/paint.h"
#include "slurm/drains.h"

/* A drain, with what its reason says of the fault. What it does not say is empty. */
struct casualty {
	const struct drain *drain;
	char code[NAME_SIZE];
	char subject[NAME_SIZE];
	char switch_name[SUMMARY_SIZE];
	int64_t switch_port;
};

struct outage {
	const struct casualty *casualties; /* in natural order */
	size_t count;
	char *nodes; /* a hostlist */
};

struct outages {
	struct casualty *casualties;
	size_t casualty_count;
	struct outage *groups; /* the largest first */
	size_t group_count;
};

/* The drains must outlive the result, which is to be freed even on failure. */
int outages_group(struct outages *outages, const struct drain *drains, size_t count, struct error *error);
void outages_free(struct outages *outages);

void outages_print(const struct outages *outages, time_t now, const struct painter *painter);
void outages_print_json(const struct outages *outages, time_t now, FILE *out);
