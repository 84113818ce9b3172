/* --drain: takes out the nodes that a ping-pong has proven bad, and gives back those that it has proven mended. */
#pragma once

#include "pingpong/pingpong.h"

/*
 * Writes what became of each node into its findings. `job` is the one that the test ran in, or 0. The controller
 * must be connected.
 */
int pingpong_drain(struct pingpong *pingpong, const struct config_file *config_file, uint32_t job,
		   struct error *error);
