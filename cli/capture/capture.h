/*
 * A capture is what one check of a node read, with stand-ins for all that identifies the node:
 *
 *   sys/, dev/        the files, folders and links that the probe looked at; one that gave no bytes has a mark
 *   ib-check.conf     the lines of the config that apply to the node
 *   state/history     as it was before the check
 *   ib-check.capture  the manifest
 */
#pragma once

#include <stdio.h>

#include "cli/common/command.h"

#define CAPTURE_MAX_ENTRIES 500000
#define CAPTURE_MAX_MIB 128
#define CAPTURE_MAX_DEPTH 48 /* a file of a port behind two PCIe switches lies 16 deep */

/* What a capture has beside sys and dev. */
#define CAPTURE_MANIFEST "ib-check.capture"
#define CAPTURE_CONFIG "ib-check.conf"
#define CAPTURE_STATE "state"

/* A file that gave no bytes has one of these lines. */
#define MARK_ERROR "ib-check: error " /* followed by the errno and its message */
#define MARK_NO_ANSWER "ib-check: no answer\n"
#define MARK_NOT_READ "ib-check: not read\n"
#define LONGEST_MARK 128

/* A folder that could not be opened or listed has its error in a file of this name, which no listing shows. */
#define FILE_NOT_OPENED ".not-opened"
#define FILE_NOT_LISTED ".not-listed"

enum entry_kind {
	ENTRY_FOLDER,
	ENTRY_LINK,
	ENTRY_FILE,
	ENTRY_MARK, /* a file that has a mark */
};

struct entry {
	enum entry_kind kind;
	char *path;
	char *bytes; /* a file's, or a link's target; terminated */
	size_t length;
	size_t order; /* in which it was added */
};

struct tree {
	struct entry *entries;
	size_t count;
};

/* Copies the path and the bytes. The folders above it need not be added. */
void tree_add(struct tree *tree, enum entry_kind kind, const char *path, const char *bytes, size_t length);

/*
 * Sorts the entries in natural order, and keeps the last of each path that tells something. Returns false if two
 * reads of one file gave different answers.
 */
bool tree_settle(struct tree *tree);

void tree_free(struct tree *tree);

/* Whether a link at this path stays in the tree wherever that is unpacked, whatever other links there are. */
bool tree_link_stays_inside(const char *path, const char *target);

/* Runs the check, and adds to the tree all that its probe looked at. */
int recorder_run_check(struct check *check, struct tree *tree, struct error *error);

#define CAPTURED_NODE "captured-node"

/* Puts stand-ins in the paths and the bytes of a settled tree, which must then be settled again. */
void scrub_tree(struct tree *tree);

/* Writes a settled tree, compressed if the name ends as such files do. */
int tar_write(const struct tree *tree, const char *name, FILE *out, struct error *error);

/*
 * Reads an archive into an empty tree, to be freed even on failure. It may be a stranger's, so it is refused unless
 * it is whole, within the limits, and has only folders, files and links that stay inside.
 */
int tar_read(const char *file, struct tree *tree, struct error *error);

/* Writes what was read from the file into a folder. It writes through no link, so the folder's path has none. */
int tar_unpack(const struct tree *tree, const char *file, const char *folder, struct error *error);

struct manifest_adapter {
	char name[NAME_SIZE];
	enum verbs verbs; /* libibverbs is asked only on the node itself */
	char loader_error[LOADER_ERROR_SIZE];
	bool is_hung; /* its unanswered read, if any, was long enough to count as a fault */
};

/* The file that makes a tree a capture. It has what a verdict rests on that is in no other file. */
struct manifest {
	char release[32]; /* of ib-check; this and the verdict are for the reader */
	char verdict[16];
	char node[NODE_NAME_SIZE];
	struct moment taken; /* by which the history is aged */
	bool skipped;	     /* there was no probe, as an earlier one had not ended */
	bool behind_stuck_probe;
	bool providers_in_doubt;
	struct kernel_log log; /* what was made of the records, whose text could be anything */
	unsigned adapter_count;
	struct manifest_adapter adapters[MAX_ADAPTERS];
};

extern const struct format manifest_format;

/* Returns the text of a check's manifest for the caller to free. */
char *manifest_render(const struct check *check, bool skipped);

/* Gives a snapshot of the captured tree what the node's own had. */
void manifest_apply(const struct manifest *manifest, struct snapshot *snapshot);

/* Runs a command. Where its --root is a capture, packed or not, the command's check is of the captured node. */
int replay_run_command(const struct command *command, struct arguments *arguments);

/* Returns the folder's path, which has no link in it, or NULL. It takes over the signals that end a command. */
const char *scratch_make(struct error *error);

/* Does nothing if there is no folder. */
void scratch_remove(void);
