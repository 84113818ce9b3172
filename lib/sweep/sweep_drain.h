/* Drains the hosts that a sweep finds at fault, each under its own config. */
#pragma once

#include "sweep/sweep.h"

/* Makes sure of the controller, before any time is spent on a sweep. */
int sweep_drain_connect(struct error *error);

/* Gives each failing fault of a host its action, and logs it. Fails only if the subnet cannot be swept once more.
 */
int sweep_drain_hosts(struct sweep *sweep, struct error *error);
