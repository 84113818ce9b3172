#include "util/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "util/array.h"
#include "util/clock.h"
#include "util/text.h"

#define FOLDER_MODE 0755
#define FILE_MODE 0644

struct path file_path(const char *folder, const char *name)
{
	struct path path;

	/* No file has the empty name, whereas a path that was cut could name another file. */
	if (!text_format(path.text, sizeof(path.text), "%s/%s", folder, name))
		path.text[0] = '\0';
	return path;
}

struct path file_path_format(const char *format, ...)
{
	struct path path;
	va_list args;

	va_start(args, format);
	vsnprintf(path.text, sizeof(path.text), format, args);
	va_end(args);
	return path;
}

ssize_t file_read_start(int folder, const char *name, void *buffer, size_t size)
{
	int fd = openat(folder, name, O_RDONLY | O_CLOEXEC | O_NOCTTY);
	ssize_t length = fd < 0 ? -1 : read(fd, buffer, size);

	file_close(fd);
	return length;
}

int file_end_value(char *buffer, size_t size, ssize_t length)
{
	bool is_whole = length >= 0 && (size_t)length < size;

	if (length > 0 && buffer[length - 1] == '\n')
		length--;
	buffer[is_whole ? length : 0] = '\0';
	return is_whole ? 0 : -1;
}

int file_read_value(int folder, const char *name, char *buffer, size_t size)
{
	return file_end_value(buffer, size, file_read_start(folder, name, buffer, size));
}

char *file_read(const char *path, size_t limit, size_t *length, struct error *error)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
	size_t room = 0;
	char *bytes = NULL;
	ssize_t got = fd < 0 ? -1 : 1;

	for (*length = 0; got > 0 && *length <= limit; *length += got > 0 ? (size_t)got : 0) {
		if (*length == room) {
			room = room ? 2 * room : BUFSIZ;
			char *larger = realloc(bytes, room + 1);

			if (!larger) {
				got = -1;
				break;
			}
			bytes = larger;
		}
		got = read(fd, bytes + *length, room - *length);
	}
	if (got == 0) {
		bytes[*length] = '\0';
	} else {
		errno = got > 0 ? EFBIG : errno;
		error_system(error, "read", path);
		free(bytes);
		bytes = NULL;
	}
	file_close(fd);
	return bytes;
}

/* Makes the folders above a file. Jobs read what lies there, so the umask that slurmd passed on must not count. */
static void make_folders(const char *file)
{
	struct path path;

	text_copy(path.text, sizeof(path.text), file);
	for (char *slash = strchr(path.text, '/'); slash; slash = strchr(slash + 1, '/')) {
		*slash = '\0';
		if (mkdir(path.text, FOLDER_MODE) == 0)
			chmod(path.text, FOLDER_MODE);
		*slash = '/';
	}
}

static int create(const char *path, int flags)
{
	flags |= O_CREAT | O_CLOEXEC | O_NOFOLLOW;
	int fd = open(path, flags, 0600);

	if (fd >= 0 || errno != ENOENT)
		return fd;
	make_folders(path);
	return open(path, flags, 0600);
}

static int write_all(int fd, const char *bytes, size_t length)
{
	for (ssize_t written; length > 0; bytes += written, length -= (size_t)written) {
		written = write(fd, bytes, length);
		if (written < 0)
			return -1;
	}
	return 0;
}

int file_update(const char *path, const char *bytes, size_t length, bool flush, struct error *error)
{
	struct path draft;
	size_t old_length;
	char *old = file_read(path, length, &old_length, error);
	bool same = old && old_length == length && memcmp(old, bytes, length) == 0;

	free(old);
	if (same)
		return 0;
	text_format(draft.text, sizeof(draft.text), "%s.%d.%jd~", path, getpid(), (intmax_t)clock_uptime());
	int fd = create(draft.text, O_WRONLY | O_EXCL);

	if (fd < 0)
		return error_system(error, "write", path);
	if (write_all(fd, bytes, length) < 0 || fchmod(fd, FILE_MODE) < 0 || (flush && fsync(fd) < 0))
		file_close(fd);
	else if (close(fd) == 0 && rename(draft.text, path) == 0)
		return 0;
	error_system(error, "write", path);
	unlink(draft.text);
	return -1;
}

int file_save(const char *path, const char *bytes, size_t length, struct error *error)
{
	struct stat status;

	if (lstat(path, &status) < 0 || S_ISREG(status.st_mode))
		return file_update(path, bytes, length, true, error);
	int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOCTTY, FILE_MODE);

	if (fd < 0 || write_all(fd, bytes, length) < 0)
		file_close(fd);
	else if (close(fd) == 0)
		return 0;
	return error_system(error, "write", path);
}

int file_find_folder(const char *path, struct error *error)
{
	struct path copy;

	text_copy(copy.text, sizeof(copy.text), path);
	return access(dirname(copy.text), F_OK) == 0 ? 0 : error_system(error, "write", path);
}

int file_open_private(const char *path, struct error *error)
{
	int fd = create(path, O_RDWR);

	return fd < 0 ? error_system(error, "open", path) : fd;
}

int file_lock(int fd, int64_t deadline)
{
	/* flock() has no timeout of its own, and slurmstepd's signals are not ours to use. */
	while (flock(fd, LOCK_EX | LOCK_NB) < 0) {
		if (errno != EWOULDBLOCK || clock_uptime() >= deadline)
			return -1;
		clock_sleep(2);
	}
	return 0;
}

bool file_is_volatile(const char *path)
{
	struct statfs system;

	return statfs(path, &system) == 0 && (system.f_type == TMPFS_MAGIC || system.f_type == RAMFS_MAGIC);
}

void file_close(int fd)
{
	int cause = errno;

	if (fd >= 0)
		close(fd);
	errno = cause;
}

uint32_t *file_list_ids(const char *path, size_t *count)
{
	DIR *folder = opendir(path);
	uint32_t *ids = NULL;

	*count = 0;
	if (!folder)
		return NULL;
	for (const struct dirent *entry; (entry = readdir(folder));)
		if (text_id(entry->d_name))
			ARRAY_PUSH(ids, *count, text_id(entry->d_name));
	closedir(folder);
	return ids;
}
