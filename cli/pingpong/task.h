/* A node's part in a ping-pong, as protocol.h lays it out. */
#pragma once

#include <stdio.h>

#include "check/check.h"

/*
 * Runs the check, which must be open. Offers the ports that it steers jobs to, and outside a job also those that
 * it fails. Obeys the orders on `in` until they end.
 */
int task_serve(struct check *check, FILE *in, FILE *out, struct error *error);
