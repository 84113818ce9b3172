/*
 * Switch reboots. A link's losses are left out of `flap` where the same two other hosts share them. That is the
 * only use which the drain rule makes of the other nodes' link events.
 */
#pragma once

#include "policy/drain.h"

/* Excuses, for each link, the past day's losses that one pair of hosts shares most of. Returns whether any is new.
 */
bool shared_losses_excuse(struct event_log *log, int64_t lifetime, const struct slurm_node *self,
			  const struct node_table *table);

/* Whether the node fails only for losses found since then, so that other hosts may not have told of theirs yet. */
bool shared_losses_are_untold(const struct own_check *own, int64_t since);

/* Whether a drain of ours is for a link that is down, as those of a dead switch's nodes are. */
bool shared_losses_is_link_down(const struct slurm_node *node);
