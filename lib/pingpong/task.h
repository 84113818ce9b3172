/* A node's part in a ping-pong, as protocol.h lays it out. */
#pragma once

#include <stdio.h>

#include "report/report.h"

/* Offers the ports that this check steers jobs to, and obeys the orders on `in` until they end. */
void task_serve(const struct report *check, char *const environment[], FILE *in, FILE *out);
