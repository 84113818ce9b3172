#pragma once

#include "admin/diagnosis.h"
#include "check/check.h"

/* Examines the installation from this host. The check has been opened; `bad_config` is why that failed, or NULL. */
void doctor_examine(const struct check *check, const struct error *bad_config, struct diagnosis *diagnosis);
