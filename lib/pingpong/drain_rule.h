/* Which of a ping-pong's findings --drain acts on, and which pass lifts such a drain. Pure. */
#pragma once

#include "pingpong/findings.h"

/* Whether it is a proven failure that only traffic shows. What a node's own check can see is left to that check. */
bool drain_rule_applies(const struct job_finding *finding);

/*
 * A fault that many nodes share is the fabric's. Returns why this one may be, as it follows "as", or NULL.
 * `max_drained` is how many nodes MaxDrained= allows.
 */
const char *drain_rule_shared(const struct roster *roster, const struct findings *findings,
			      const struct job_finding *finding, unsigned max_drained);

/* Returns the port that the drain names if the node has now passed the very test that it failed, or NULL. */
const struct job_port *drain_rule_lifts(const struct roster *roster, const struct findings *findings,
					const struct job_node *node, const struct reason *reason);
