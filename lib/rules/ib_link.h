/*
 * The rules on an InfiniBand link that hold whether it is seen from its host or in a sweep of the subnet. Each
 * returns SEVERITY_OFF for a sound link; otherwise it also writes what was seen and what was expected.
 */
#pragma once

#include "model/verdict.h"

/*
 * `narrow`, for an ACTIVE link. `enabled_lanes` is the widest that both ends have
 * enabled, or 0 if that is unknown.
 */
enum severity ib_link_judge_width(struct rate rate, unsigned enabled_lanes, enum family family,
				  char message[MESSAGE_SIZE]);

/* `slow`, as far as an adapter's model tells. */
enum severity ib_link_judge_speed(struct rate rate, uint32_t model, char message[MESSAGE_SIZE]);

/* `init`, for a link that is up. */
enum severity ib_link_judge_init(enum state state, bool another_is_active, char message[MESSAGE_SIZE]);

/* `no-sm` */
enum severity ib_link_judge_sm(enum test_result sm, unsigned lid, char message[MESSAGE_SIZE]);
