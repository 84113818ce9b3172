/* A check on Slurm's behalf: it keeps the node's history and record, and speaks only to the system log. */
#pragma once

#include "check/check.h"

struct duty {
	struct check check;
	struct record record; /* as last published */
};

/* `node` may be NULL. A bad config is logged, and the duty then only observes. */
void duty_open(struct duty *duty, const char *node, enum depth depth);
void duty_close(struct duty *duty);

/*
 * If a probe is under way, waits for its record. Returns whether that finds the node sound, and so spares this duty
 * a check of its own: a hundred jobs that start together would otherwise queue for longer than `Timeout`.
 */
bool duty_share_probe(struct duty *duty);

/* Runs the check, and publishes the node record for the plugin. */
int duty_check(struct duty *duty, struct error *error);

/* Publishes the last check again, after the ledger has changed. */
void duty_publish(struct duty *duty);

/* Logs a failure of our own. */
void duty_complain(const char *text);

/* Makes the controller callable, and notes for the health check which slurm.conf slurmd has given. */
void duty_connect(void);
