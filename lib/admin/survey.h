/* The nodes of a cluster, from the output of `check --json` as srun, pdsh or cat deliver it. */
#pragma once

#include "admin/fold.h"
#include "admin/profile.h"
#include "util/error.h"

#define SURVEY_MAX_MIB 256
#define SURVEY_MAX_NODES FOLD_MAX_NAMES

struct survey {
	struct profile *nodes; /* each name once */
	size_t count, room;
	size_t damaged; /* records that could not be read, and are left out */
};

/*
 * The text must be terminated. Whatever is not a record is passed over. The survey
 * is to be freed even on failure.
 */
int survey_read(struct survey *survey, const char *text, size_t length, struct error *error);
void survey_free(struct survey *survey);
