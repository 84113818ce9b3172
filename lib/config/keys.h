/* The config's keys: their names, defaults and meanings, and how each value is read. */
#pragma once

#include "config/config.h"

enum key {
	KEY_NODE_NAME,
	KEY_PORTS,
	KEY_RATE,
	KEY_LINK_LAYER,
	KEY_EXCLUDE,
	KEY_IGNORE,
	KEY_STEER,
	KEY_TRANSPORT,
	KEY_FAIL,
	KEY_WARN,
	KEY_NOTE,
	KEY_OFF,
	KEY_FLAPS_PER_HOUR,
	KEY_FLAPS_PER_DAY,
	KEY_ERRORS_PER_HOUR,
	KEY_BIT_ERROR_RATE,
	KEY_ACTION,
	KEY_MAX_DRAINED,
	KEY_TIMEOUT,
	KEY_BOOT_WAIT,
	KEY_RESUME_AFTER,
	KEY_VERIFY,
	KEY_METRICS,
	KEY_MADS,
	KEY_PUBLISH,
	KEY_ADMIN_COMMENT,
	KEY_FIRMWARE,
	KEY_COUNT,
};

/* One line of the file while it is read. Its keys are read in the order above, whatever order they stand in. */
struct config_line {
	struct config *config;
	const char *nodes;	    /* its NodeName=, or NULL */
	unsigned first_expectation; /* those from here on are this line's */
	unsigned moved_codes;	    /* a bit for each code that it has moved */
};

struct key_info {
	const char *name;
	const char *usage;    /* what a good value looks like, as it follows "expected" in a message */
	const char *fallback; /* the default, as the manual gives it */

	/* Returns -1 for a bad value, leaving the error empty where `usage` says it all. NULL for NodeName. */
	int (*read)(struct config_line *line, const char *value, struct error *error);
};

extern const struct key_info keys_table[KEY_COUNT];

/* Returns the key of that name in any letter case, or -1. */
int keys_find(const char *name);

void keys_free_names(struct names *names);
