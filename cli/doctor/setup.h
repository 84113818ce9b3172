/* How Slurm is set up, for a person's commands: unlike cluster_connect(), nothing here ends the process. */
#pragma once

#include "util/file.h"

#define SETUP_LIST_SIZE 8192

/* The settings of a slurm.conf that bear on us. */
struct setup_keys {
	char prologs[SETUP_LIST_SIZE]; /* a line for each Prolog=, which may be a glob */
	char epilogs[SETUP_LIST_SIZE];
	bool requeues;		    /* JobRequeue= */
	bool suspend_clears_drains; /* idle_on_node_suspend */
	bool awaits_prologs;	    /* PrologFlags has Alloc, and not NoHold */
	bool defers_batch;	    /* it has DeferBatch */
	char other_flags[96];	    /* those that may stay beside them, each after a comma */
	int64_t prolog_timeout;	    /* 0 for none */
	struct path health;
	int64_t health_interval;
	int64_t health_timeout; /* 0 for none that can be set */
	bool checks_drained;	/* the health check runs, again and again, on an idle node that is drained */
};

struct setup {
	bool found;		   /* this host has a slurm.conf; if not, only `trouble` is set */
	bool answered;		   /* the controller did */
	struct error trouble;	   /* why either is false */
	struct path path;	   /* of slurm.conf */
	struct path plugstack;	   /* empty if the files came from the controller, and so have no path */
	struct path plugin_path;   /* PluginDir= */
	struct setup_keys written; /* in this host's slurm.conf */
	struct setup_keys running; /* in the controller */
	unsigned release;	   /* of the controller, as release_parse() gives it */
};

/* What a release calls things: the key that bounds a prolog, and whether Prolog= may stand more than once. */
extern const char setup_prolog_timeout_key[];
extern const bool setup_takes_several_prologs;

void setup_load(struct setup *setup);

/* cluster_connect(), or an error where that would end the process. */
int setup_connect(struct error *error);
