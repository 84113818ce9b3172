/* The two forms of `ib-check status`. */
#pragma once

#include "cli/view/status.h"

void status_print(const struct status *status, FILE *out);
void status_print_json(const struct status *status, FILE *out);
