/* Proves nodes with traffic, a batch at a time, and applies the drain rule to what comes of it. */
#pragma once

#include "cli/pingpong/pingpong.h"
#include "cli/pingpong/proof.h"
#include "output/paint.h"

#define VERIFY_DURATION MINUTE

struct verify_request {
	const char
		*nodes; /* a hostlist; or NULL for those that we hold drained, or with `idle` for all idle ones */
	bool idle;
	const struct config_file *config_file;
	struct pingpong_options options;
	void (*announce)(const char *text); /* is told of each batch */
};

struct verified {
	char node[NODE_NAME_SIZE];
	struct proof proof;
	bool skipped; /* it was not named, and is not ready for a test */
	bool done;
	char action[MESSAGE_SIZE]; /* what became of its drain; empty if it is in service and has passed */
};

/* A finding about a partner, or about no one node. */
struct aside {
	char node[NODE_NAME_SIZE], port[NAME_SIZE];
	enum code code;
	enum severity severity;
	char *message;
};

struct verify {
	size_t count, aside_count;
	struct verified *nodes; /* in natural order; after a failure, some are not done */
	struct aside *asides;
	int interrupted_by; /* a signal, or 0 */
};

/* The controller must be connected. Whatever it returns, verify_free() must follow. */
int verify_run(struct verify *verify, const struct verify_request *request, struct error *error);
void verify_free(struct verify *verify);

/* The worst of the nodes that were meant to be tested; at least SEVERITY_INFO. */
enum severity verify_worst(const struct verify *verify);

void verify_print(const struct verify *verify, const struct painter *painter);
void verify_print_json(const struct verify *verify, FILE *out);
