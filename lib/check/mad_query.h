/* What a check asks beyond sysfs, of which ports, and for how long. */
#pragma once

#include "check/check.h"

/* Asks what the check's depth and its last look call for, and has it look again with the answers. */
int inquiry_make(struct check *check, struct error *error);
