/* The part of the drain rule that keeps a node's memory of its own checks and drains. Only policy/ calls it. */
#pragma once

#include "policy/drain.h"

/* On the history's lifetime. */
int64_t own_check_now(const struct drain *drain);

/* Takes the verdict and the config's cap into the memory, and the worst failure into the drain's finding. */
void own_check_remember(struct drain *drain);

/* Runs the rules again, once losses no longer count. */
void own_check_judge_again(struct drain *drain);

/* A sound node with nothing new to tell asks the controller nothing. */
bool own_check_must_ask(const struct drain *drain);

/* Takes in how the controller has the node: whose its drain is, and whether it is under maintenance. */
void own_check_review(struct drain *drain);

/* The prolog drains at once, and the health check at its second failure in a row. */
bool own_check_is_due(const struct drain *drain);

/* Whether an admin has changed the middle of the node's reason, which leaves it looking like ours. */
bool own_check_reason_is_edited(const struct drain *drain);

bool own_check_is_third_drain(const struct drain *drain);

/* Takes the outcome into the memory. */
void own_check_settle(struct drain *drain);
