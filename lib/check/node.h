/* A check on Slurm's behalf: it keeps the node's history and record, and speaks only to the system log. */
#pragma once

#include "check/check.h"

struct duty {
	struct check check;
	struct record record; /* as last published */
};

/* `node` may be NULL. If it fails, for a bad config, the duty is open all the same, and only observes. */
int duty_open(struct duty *duty, const char *node, enum depth depth, check_inquirer *inquire, struct error *error);
void duty_close(struct duty *duty);

/* Runs the check, and publishes the node record for the plugin. */
int duty_check(struct duty *duty, struct error *error);

/* Publishes the last check again, after the drain state has changed. */
void duty_publish(struct duty *duty);

/* Logs a failure of our own. */
void duty_complain(const char *text);
