/* The check's stage beyond sysfs: which ports get MADs or a loopback message, and for how long. */
#pragma once

#include "check/check.h"

/* Whether any port is to be asked. A job start asks only of a link that fails, so this judges the node to see. */
bool mad_query_is_wanted(struct check *check);

/* Fills in the check's queries. */
void mad_query_run(struct check *check);
void mad_query_free(struct check *check);
