/* For the unit tests and the fuzzer. */
#pragma once

#include "config/config.h"

/* The config that node n1 gets from a file "conf" with this text, which is overwritten. */
static inline int config_from_text(struct config *config, char *text, size_t length, struct error *error)
{
	struct config_file file = { .path = "conf" };
	struct error ignored;
	int result = config_file_parse(&file, text, length, error);

	result |= config_for_node(&file, "n1", config, result < 0 ? &ignored : error);
	config_file_free(&file);
	return result;
}
