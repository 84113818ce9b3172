#include "probe/sysfs.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/file.h"

int sysfs_open_folder(int parent, const char *name)
{
	return openat(parent, name, O_PATH | O_DIRECTORY | O_CLOEXEC);
}

bool sysfs_exists(int folder, const char *name)
{
	struct stat status;

	return fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) == 0;
}

static int is_named(const struct dirent *entry)
{
	return entry->d_name[0] != '.';
}

int sysfs_list(int parent, const char *name, struct dirent ***entries)
{
	*entries = NULL;
	return scandirat(parent, name, entries, is_named, versionsort);
}

void sysfs_free_list(struct dirent **entries, int count)
{
	for (int i = 0; i < count; i++)
		free(entries[i]);
	free(entries);
}

void sysfs_link_name(int folder, const char *name, char *buffer, size_t size)
{
	char target[PATH_MAX];
	ssize_t length = readlinkat(folder, name, target, sizeof(target) - 1);

	target[length > 0 ? length : 0] = '\0';
	text_clean(buffer, size, basename(target));
}

int64_t sysfs_hex(int folder, const char *name)
{
	char text[32];

	file_read_value(folder, name, text, sizeof(text));
	return text_number(text, 16);
}

void sysfs_announce(const struct device *device, const char *name)
{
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
	attribute.failed = file_read_value(device->folder, name, attribute.text, sizeof(attribute.text)) < 0;
	sysfs_announce(device, "");
	return attribute;
}
