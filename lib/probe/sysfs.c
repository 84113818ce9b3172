#include "probe/sysfs.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int open_folder(int parent, const char *name)
{
	return openat(parent, name, O_PATH | O_DIRECTORY | O_CLOEXEC);
}

static int find(int folder, const char *name)
{
	struct stat status;

	return fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW);
}

static int is_named(const struct dirent *entry)
{
	return entry->d_name[0] != '.';
}

static int list(int parent, const char *name, struct dirent ***entries)
{
	return scandirat(parent, name, entries, is_named, versionsort);
}

static ssize_t read_once(int folder, const char *name, void *buffer, size_t size)
{
	int fd = openat(folder, name, O_RDONLY | O_CLOEXEC | O_NOCTTY);
	ssize_t length = fd < 0 ? -1 : read(fd, buffer, size);

	file_close(fd);
	return length;
}

static const struct sysfs_calls kernel = { open_folder, find, list, readlinkat, read_once };
static const struct sysfs_calls *calls = &kernel;

const struct sysfs_calls *sysfs_use(const struct sysfs_calls *replacement)
{
	const struct sysfs_calls *former = calls;

	calls = replacement;
	return former;
}

int sysfs_open_folder(int parent, const char *name)
{
	return calls->open_folder(parent, name);
}

bool sysfs_exists(int folder, const char *name)
{
	return calls->find(folder, name) == 0;
}

int sysfs_list(int parent, const char *name, struct dirent ***entries)
{
	*entries = NULL;
	return calls->list(parent, name, entries);
}

void sysfs_free_list(struct dirent **entries, int count)
{
	for (int i = 0; i < count; i++)
		free(entries[i]);
	free(entries);
}

struct path sysfs_link(int folder, const char *name)
{
	struct path target;
	ssize_t length = calls->read_link(folder, name, target.text, sizeof(target.text) - 1);

	target.text[length > 0 ? length : 0] = '\0';
	return target;
}

void sysfs_link_name(int folder, const char *name, char *buffer, size_t size)
{
	text_clean(buffer, size, basename(sysfs_link(folder, name).text));
}

ssize_t sysfs_bytes(int folder, const char *name, void *buffer, size_t size)
{
	return calls->read(folder, name, buffer, size);
}

int sysfs_value(int folder, const char *name, char *buffer, size_t size)
{
	ssize_t length = sysfs_bytes(folder, name, buffer, size);
	bool is_whole = length >= 0 && (size_t)length < size;

	if (length > 0 && buffer[length - 1] == '\n')
		length--;
	buffer[is_whole ? length : 0] = '\0';
	return is_whole ? 0 : -1;
}

int64_t sysfs_hex(int folder, const char *name)
{
	char text[32];

	sysfs_value(folder, name, text, sizeof(text));
	return text_number(text, 16);
}

void sysfs_announce(const struct device *device, const char *name)
{
	if (!device->adapter)
		return;
	if (name[0])
		device->adapter->reading_since = clock_uptime();
	text_clean(device->adapter->reading, sizeof(device->adapter->reading), name);
}

struct attribute sysfs_read(const struct device *device, const char *format, ...)
{
	struct attribute attribute;
	char name[256];
	va_list args;

	va_start(args, format);
	vsnprintf(name, sizeof(name), format, args);
	va_end(args);
	sysfs_announce(device, name);
	attribute.failed = sysfs_value(device->folder, name, attribute.text, sizeof(attribute.text)) < 0;
	sysfs_announce(device, "");
	return attribute;
}

ssize_t sysfs_read_bytes(const struct device *device, const char *name, void *buffer, size_t size)
{
	sysfs_announce(device, name);
	ssize_t length = sysfs_bytes(device->folder, name, buffer, size);

	sysfs_announce(device, "");
	return length;
}
