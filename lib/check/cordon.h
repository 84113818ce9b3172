/* Drains the hosts that a patrol finds at fault, each under its own config. */
#pragma once

#include "check/patrol.h"

/* Makes sure of the controller, before any time is spent on a sweep. */
int cordon_connect(struct error *error);

/* Gives each failing fault of a host its deed, and logs it. Fails only if the subnet cannot be swept once more. */
int cordon_hosts(struct patrol *patrol, struct error *error);
