/* Reading sysfs, relative to an open folder. */
#pragma once

#include <dirent.h>

#include "model/snapshot.h"

/* An adapter while it is probed. */
struct device {
	int folder;
	struct adapter *adapter;
	struct port *ports; /* its own */
};

int sysfs_open_folder(int parent, const char *name);
bool sysfs_exists(int folder, const char *name);

/* Lists a folder in natural order, without dot entries. Returns the count, or -1 with errno set. */
int sysfs_list(int parent, const char *name, struct dirent ***entries);
void sysfs_free_list(struct dirent **entries, int count);

/* Gives the last part of a link's target as clean text, or nothing. */
void sysfs_link_name(int folder, const char *name, char *buffer, size_t size);

/* Reads a number such as "0x15b3". Returns -1 if there is none. */
int64_t sysfs_hex(int folder, const char *name);

/* Tells the parent process, should it have to abandon us, which file of the adapter is being read; "" for none. */
void sysfs_announce(const struct device *device, const char *name);

/* An attribute's value: empty, with `failed` set, if it could not be read. */
struct attribute {
	char text[128];
	bool failed;
};

/* Reads one of an adapter's attributes, announcing it. */
struct attribute sysfs_read(const struct device *device, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
