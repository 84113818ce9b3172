/* ib-check.conf, as it applies to one node. */
#pragma once

#include <stddef.h>
#include <stdio.h>

#include "config/hostlist.h"
#include "model/code.h"
#include "model/link.h"
#include "util/error.h"

#define CONFIG_MAX_MIB 16
#define CONFIG_MAX_EXPECTATIONS 1024
#define CONFIG_MAX_FLAPS 20 /* a port's history must hold as many losses */

/* Names of devices or ports, as snapshot_name_covers() takes them. */
struct names {
	unsigned count;
	char **items;
};

/* One Ports= line gives an expectation for its count, or one for each of its names. */
struct expectation {
	char *name; /* NULL for a count */
	unsigned count;
	int64_t least_mbps;
	enum layer layer; /* LAYER_UNREAD for any */
};

enum steer_target {
	STEER_OPENIB = 1 << 0,
	STEER_UCX = 1 << 1,
	STEER_NCCL = 1 << 2,
	STEER_NVSHMEM = 1 << 3,
	STEER_PSM3 = 1 << 4,
	STEER_ALL = (1 << 5) - 1,
};

enum transport {
	TRANSPORT_AUTO,
	TRANSPORT_NONE,
	TRANSPORT_PSM,
	TRANSPORT_PSM2,
};

/* MaxDrained= */
struct max_drained {
	char *nodes;		/* the hostlist that it holds for; NULL for the whole cluster */
	unsigned share;		/* of those nodes, in thousandths of a percent */
	unsigned least;		/* MaxDrained is the larger of the two */
	bool spares_partitions; /* each partition of several nodes keeps one in service, as by default */
};

/* When a link has `flap` or `errors`. A count is too many once it is reached, and the rate once it is passed. */
struct link_limits {
	unsigned flaps_per_hour, flaps_per_day;
	unsigned errors_per_hour; /* of each kind but symbol errors; receive errors may be 100 times as many */
	double bit_error_rate;	  /* by symbol errors; from HDR on, a hundredth of it warns */
};

struct config {
	unsigned expectation_count;
	struct expectation *expectations;
	enum layer layer; /* from a LinkLayer= that stands without Ports= */
	struct names exclude, ignore;
	struct names firmware; /* the oldest good version of each series */
	unsigned steer;	       /* enum steer_target bits */
	enum transport transport;
	struct {
		bool moved;
		enum severity to;
	} codes[CODE_COUNT];
	bool verify[CODE_COUNT]; /* drains that only `verify` or an admin lifts */
	struct link_limits limits;
	bool observe;
	bool mads;	    /* the fabric may be asked */
	bool publish;	    /* in the node's comment */
	bool admin_comment; /* a job's may be written */
	struct max_drained max_drained;
	int64_t timeout, boot_wait, resume_after;
	char *metrics; /* NULL for none */
};

/* Sets the defaults. */
void config_init(struct config *config);
void config_free(struct config *config);

/* The good lines of a config file, for all nodes. */
struct config_file {
	const char *path;
	char *text;
	struct config_entry *entries;
	size_t size;		     /* of the entries, in bytes */
	struct hostlist_index lines; /* the first entry of each, by its nodes */
};

/*
 * NULL stands for the site's file, which need not exist. On failure the error is the first `FILE:LINE: cause`, and
 * the good lines are kept, so that a typo on one line does not undo an Ignore= on another. Free the file either
 * way.
 */
int config_file_read(struct config_file *file, const char *path, struct error *error);
void config_file_free(struct config_file *file);

/* The same for a terminated text, which is overwritten and must outlive the file. Only its path need be set. */
int config_file_parse(struct config_file *file, char *text, size_t length, struct error *error);

/* Gives the config of one node, to be freed even on failure. An empty name gets the lines for all nodes. */
int config_for_node(const struct config_file *file, const char *node, struct config *config, struct error *error);

/* The number of the first line whose NodeName= has none of the cluster's nodes, or 0. */
struct node_table;
unsigned config_file_find_stray(const struct config_file *file, const struct node_table *nodes);

/* Prints the lines that hold for one node, without comments, node names or paths. */
void config_print_for_node(const struct config_file *file, const char *node, FILE *out);

const char *config_transport_name(enum transport transport);

/* Whether one of the names covers a port, or a whole device if given a device's name. */
bool config_names_cover(const struct names *names, const char *name);

/* Whether Ignore= or Exclude= keeps a port from being judged. */
bool config_leaves_out(const struct config *config, const char *port);

/* Whether LinkLayer= leaves this layer to jobs, as it does when it is not given. */
bool config_allows_layer(const struct config *config, enum layer layer);
