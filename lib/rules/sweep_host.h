/* What a host's config makes of a fault that a sweep has found on one of its ports. */
#pragma once

#include "rules/sweep.h"

/* Whether this subnet shows the host to have an ACTIVE port. */
bool sweep_host_has_active_port(const struct subnet_node *adapter);

/*
 * Applies Ignore=, Exclude= and Ports= as the host itself would. Where the sweep sees too little of the host to
 * know what it would say, the fault stands, but drains nothing.
 */
void sweep_host_apply_config(struct fault *fault, const struct config *config);
