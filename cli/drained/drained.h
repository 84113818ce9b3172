#pragma once

#include "cli/view/status.h"

void drained_print(const struct status *status, FILE *out);
