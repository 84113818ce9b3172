/* Reads ib-check.conf, and gives each node its config. */
#pragma once

#include <stddef.h>
#include <stdio.h>

#include "config/hostlist.h"
#include "config/keys.h"

#define CONFIG_MAX_MIB 16

/* The lines of a config file that have no error, for all nodes. */
struct config_file {
	const char *path;
	char *text;
	uint32_t sum; /* a hash of the text; 0 if no file was read */
	struct config_entry *entries;
	unsigned entry_count;
	struct hostlist_index lines; /* finds the lines for a node, as indexes of their first entries */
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

/* Prints the lines that apply to one node, without comments, node names or paths. */
void config_print_for_node(const struct config_file *file, const char *node, FILE *out);

/* Whether one of the names covers a port, or a whole device if given a device's name. */
bool config_names_cover(const struct names *names, const char *name);

/* Whether Ignore= or Exclude= keeps a port from being judged. */
bool config_leaves_out(const struct config *config, const char *port);

/* Whether LinkLayer= leaves this layer to jobs, as it does when it is not given. */
bool config_allows_layer(const struct config *config, enum layer layer);
