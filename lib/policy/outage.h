/*
 * How nodes take turns at the controller's node table when many fail at once. Pure.
 *
 * Before it loads the table, a node asks about single nodes before it in its partition, the farthest first. One
 * that fails too, so many places away, suggests an outage of that many nodes. The node then waits for a time that
 * grows with that size, so the table is loaded about as often in a large outage as in a small one. The first nodes
 * of an outage find nobody, and go at once.
 */
#pragma once

#include "util/clock.h"

#define OUTAGE_SMALL_PARTITION 16 /* whose nodes never wait */
#define OUTAGE_FARTHEST 1024

/* The least size at which the health check waits, and at which a job start leaves its node in service. */
#define OUTAGE_NEAREST 4
#define OUTAGE_NEAREST_FOR_A_JOB 59

/* The distance at which to ask next. */
unsigned outage_nearer(unsigned distance);

/* How long to leave the controller alone. `chance` is a random number. */
int64_t outage_wait(unsigned size, uint32_t chance);

/* Whether a node that has waited, and still finds the outage, may load the table now. */
bool outage_is_turn(unsigned size, uint32_t chance);
