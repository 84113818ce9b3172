/* One ping-pong, from a list of nodes to findings. */
#pragma once

#include "config/config.h"
#include "pingpong/findings.h"
#include "pingpong/rounds.h"

struct pingpong {
	struct roster roster;
	struct rounds_result result;
	struct findings findings; /* sorted */
};

/* `nodes` is a hostlist. Whatever it returns, pingpong_free() must follow. */
int pingpong_run(struct pingpong *pingpong, const char *nodes, const struct config_file *config_file,
		 const struct rounds_options *options, struct error *error);
void pingpong_free(struct pingpong *pingpong);
