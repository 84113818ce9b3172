#include "probe/sysfs.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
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

static const struct sysfs_calls kernel = { open_folder, find, list, readlinkat, file_read_start };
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

struct sysfs_listing sysfs_list(int parent, const char *name, int *cause)
{
	struct sysfs_listing listing = { 0 };

	listing.count = calls->list(parent, name, &listing.entries);
	if (cause)
		*cause = listing.count < 0 ? errno : 0;
	return listing;
}

bool sysfs_next(struct sysfs_listing *listing)
{
	listing->name = listing->next < listing->count ? listing->entries[listing->next++]->d_name : NULL;
	return listing->name;
}

void sysfs_free_list(struct sysfs_listing *listing)
{
	for (int i = 0; i < listing->count; i++)
		free(listing->entries[i]);
	free(listing->entries);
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

ssize_t sysfs_bytes(int folder, struct adapter *adapter, const char *name, void *buffer, size_t size)
{
	/* The snapshot is shared, so a parent that has to abandon us finds the name of the file there. */
	if (adapter) {
		adapter->reading_since = clock_uptime();
		text_clean(adapter->reading, sizeof(adapter->reading), name);
	}
	ssize_t length = calls->read(folder, name, buffer, size);

	if (adapter)
		adapter->reading[0] = '\0';
	return length;
}

struct attribute sysfs_read(int folder, struct adapter *adapter, const char *format, ...)
{
	struct attribute attribute;
	char name[1024];
	va_list args;

	va_start(args, format);
	vsnprintf(name, sizeof(name), format, args);
	va_end(args);
	ssize_t length = sysfs_bytes(folder, adapter, name, attribute.text, sizeof(attribute.text));

	attribute.failed = file_end_value(attribute.text, sizeof(attribute.text), length) < 0;
	return attribute;
}
