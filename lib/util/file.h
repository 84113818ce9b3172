#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#include "util/error.h"

/* A path by value, for use as an argument: open(file_path(folder, name).text, ...). */
struct path {
	char text[PATH_MAX];
};

struct path file_path(const char *folder, const char *name);

/* Unlike file_path(), this cuts a path that is too long. */
struct path file_path_format(const char *format, ...) __attribute__((format(printf, 1, 2)));

/*
 * Reads a one-line file such as a sysfs attribute, with a single read(), and drops the newline.
 * Returns -1 and leaves the buffer empty if the file is missing, fails or does not fit.
 */
int file_read_value(int folder, const char *name, char *buffer, size_t size);

/* The same in two calls: the first reads and returns the length or -1, and the second ends the text. */
ssize_t file_read_start(int folder, const char *name, void *buffer, size_t size);
int file_end_value(char *buffer, size_t size, ssize_t length);

/*
 * Returns a file's bytes, terminated, for the caller to free. Returns NULL with errno set; EFBIG is for a file past
 * the limit, which is not read to its end.
 */
char *file_read(const char *path, size_t limit, size_t *length, struct error *error);

/*
 * Replaces a file atomically with one that anybody may read, unless it has just these bytes already. Makes its
 * folders if need be. With `flush`, a power cut leaves the old file or the new.
 */
int file_update(const char *path, const char *bytes, size_t length, bool flush, struct error *error);

/* The same for a file that a user has named, but a link, a pipe or a device is written to as it is. */
int file_save(const char *path, const char *bytes, size_t length, struct error *error);

/* Fails if such a file has no folder to go in, which a command should know before it sets to work. */
int file_find_folder(const char *path, struct error *error);

/* Opens or makes a file for its owner alone, so that no user can lock it. Returns the descriptor. */
int file_open_private(const char *path, struct error *error);

/* Takes the exclusive lock on a descriptor, trying until the deadline. Closing it gives the lock up. */
int file_lock(int fd, int64_t deadline);

/* Whether the path lies in memory, so that a reboot empties it. */
bool file_is_volatile(const char *path);

/* Closes a descriptor unless it is -1. */
void file_close(int fd);

/* Lists the files of a folder that are named for a job's id. The caller frees the list. */
uint32_t *file_list_ids(const char *path, size_t *count);
