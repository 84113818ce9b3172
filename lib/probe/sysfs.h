/*
 * Reading sysfs, relative to an open folder. The probe touches a node's files in no other way, so that a capture
 * can note each thing that it looks at, and can play back the reads that failed.
 */
#pragma once

#include <dirent.h>
#include <sys/types.h>

#include "model/snapshot.h"
#include "util/file.h"

/* An adapter while it is probed. */
struct device {
	int folder;
	struct adapter *adapter; /* NULL if its reads are to be held against none */
	struct port *ports;	 /* its own */
};

int sysfs_open_folder(int parent, const char *name);
bool sysfs_exists(int folder, const char *name);

/* Lists a folder in natural order, without dot entries. Returns the count, or -1 with errno set. */
int sysfs_list(int parent, const char *name, struct dirent ***entries);
void sysfs_free_list(struct dirent **entries, int count);

/* A link's target as it is written, or nothing. */
struct path sysfs_link(int folder, const char *name);

/* Gives the last part of a link's target as clean text, or nothing. */
void sysfs_link_name(int folder, const char *name, char *buffer, size_t size);

/* Reads the start of a file with a single read(). Returns its length, or -1 with errno set. */
ssize_t sysfs_bytes(int folder, const char *name, void *buffer, size_t size);

/*
 * Reads a one-line file, and drops the newline. Returns -1 and leaves the buffer empty if it fails or does not fit.
 */
int sysfs_value(int folder, const char *name, char *buffer, size_t size);

/* Reads a number such as "0x15b3". Returns -1 if there is none. */
int64_t sysfs_hex(int folder, const char *name);

/* Tells the parent process, should it have to abandon us, which file of the adapter is being read; "" for none. */
void sysfs_announce(const struct device *device, const char *name);

/* An attribute's value: empty, with `failed` set, if it could not be read. */
struct attribute {
	char text[128];
	bool failed;
};

/* Reads one of an adapter's attributes, announcing it. A failure leaves its errno. */
struct attribute sysfs_read(const struct device *device, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/* Reads the start of one of an adapter's files, announcing it. */
ssize_t sysfs_read_bytes(const struct device *device, const char *name, void *buffer, size_t size);

/*
 * The calls that all of the above come down to. They return -1 with errno set, and run in several threads at once.
 */
struct sysfs_calls {
	int (*open_folder)(int parent, const char *name);
	int (*find)(int folder, const char *name); /* does not follow a last link */
	int (*list)(int parent, const char *name, struct dirent ***entries);
	ssize_t (*read_link)(int folder, const char *name, char *buffer, size_t size);
	ssize_t (*read)(int folder, const char *name, void *buffer, size_t size);
};

/* Puts a capture's calls in the place of the kernel's. Returns those that were in use. */
const struct sysfs_calls *sysfs_use(const struct sysfs_calls *replacement);
