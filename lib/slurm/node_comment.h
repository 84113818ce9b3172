/* A node's Comment. Slurm can only replace it whole, so it must have been loaded just before it is saved. */
#pragma once

#include "util/error.h"

/* Gives a text, which may be empty, for the caller to free. */
int node_comment_load(const char *node, char **comment, struct error *error);
int node_comment_save(const char *node, const char *comment, struct error *error);
