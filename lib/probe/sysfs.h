/*
 * Reading sysfs, relative to an open folder. The probe touches a node's files in no other way, so that a capture
 * can record each thing that it looks at, and can play back the reads that failed.
 */
#pragma once

#include <dirent.h>
#include <sys/types.h>

#include "model/snapshot.h"
#include "util/file.h"

int sysfs_open_folder(int parent, const char *name);
bool sysfs_exists(int folder, const char *name);

struct sysfs_listing {
	const char *name; /* of the current entry */
	struct dirent **entries;
	int count, next;
};

/*
 * Goes through a folder in natural order, without dot entries. The loop may be left early. Unless `cause` is NULL,
 * it gets the errno for which the folder could not be listed, or 0.
 */
#define for_each_entry(each, parent, path, cause)                                                                  \
	for (struct sysfs_listing each                                                                             \
	     __attribute__((cleanup(sysfs_free_list))) = sysfs_list(parent, path, cause);                          \
	     sysfs_next(&(each));)
struct sysfs_listing sysfs_list(int parent, const char *name, int *cause);
bool sysfs_next(struct sysfs_listing *listing);
void sysfs_free_list(struct sysfs_listing *listing);

/* A link's target as it is written, or nothing. */
struct path sysfs_link(int folder, const char *name);

/* Gives the last part of a link's target as clean text, or nothing. */
void sysfs_link_name(int folder, const char *name, char *buffer, size_t size);

/*
 * Reads the start of a file with a single read(). Returns its length, or -1 with errno set. Should the read hang,
 * the snapshot blames `adapter` for it, unless that is NULL.
 */
ssize_t sysfs_bytes(int folder, struct adapter *adapter, const char *name, void *buffer, size_t size);

/* An attribute's value: empty, with `failed` set, if it could not be read. */
struct attribute {
	char text[128];
	bool failed;
};

/* The same for a one-line file, whose name is given as to printf(). A failure leaves its errno. */
struct attribute sysfs_read(int folder, struct adapter *adapter, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

/* All of the above end in these calls. They return -1 with errno set, and run in several threads at once. */
struct sysfs_calls {
	int (*open_folder)(int parent, const char *name);
	int (*find)(int folder, const char *name); /* does not follow a last link */
	int (*list)(int parent, const char *name, struct dirent ***entries);
	ssize_t (*read_link)(int folder, const char *name, char *buffer, size_t size);
	ssize_t (*read)(int folder, const char *name, void *buffer, size_t size);
};

/* Puts a capture's calls in the place of the kernel's. Returns those that were in use. */
const struct sysfs_calls *sysfs_use(const struct sysfs_calls *replacement);
