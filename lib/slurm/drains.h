/* Our drains across the cluster. */
#pragma once

#include <stddef.h>
#include <time.h>

#include "model/record.h"
#include "util/error.h"

struct drain {
	char node[NODE_NAME_SIZE];
	struct reason reason;
	time_t since;
	bool has_jobs; /* it is still draining */
};

/* Fills in an array for the caller to free. */
int drains_load(struct drain **drains, size_t *count, struct error *error);
