/* What pingpong and verify share: their options, and their words on the standard error. */
#pragma once

#include "cli/common/command.h"
#include "cli/pingpong/pingpong.h"
#include "util/file.h"

void traffic_announce(const char *text);

/* Also refuses library settings that no task would take. The options may point into `config`. */
int traffic_read_options(const struct arguments *arguments, struct pingpong_options *options, struct path *config,
			 struct error *error);
