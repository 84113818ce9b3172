#include "probe/readers.h"

#include <errno.h>
#include <string.h>

#include "probe/sysfs.h"
#include "util/file.h"

#define CLASS_FOLDER "sys/class/infiniband_verbs"

/* Goes by the ibdev file, since uverbsN need not belong to the Nth adapter. Returns -1 if that cannot be read. */
static int match(int root, int class, const char *entry, const struct snapshot *snapshot, enum verbs *found)
{
	char raw[NAME_SIZE], owner[NAME_SIZE];

	if (sysfs_value(class, file_path(entry, "ibdev").text, raw, sizeof(raw)) < 0)
		return -1;
	text_clean(owner, sizeof(owner), raw);

	/* A tree that was copied without its dev folder says nothing of device nodes. */
	bool has_node = sysfs_exists(root, file_path("dev/infiniband", entry).text) || !sysfs_exists(root, "dev");
	for (unsigned i = 0; i < snapshot->adapter_count; i++)
		if (strcmp(snapshot->adapters[i].name, owner) == 0)
			found[i] = has_node ? VERBS_USABLE : VERBS_NO_NODE;
	return 0;
}

void verbs_find_devices(int root, struct snapshot *snapshot)
{
	enum verbs found[MAX_ADAPTERS];
	struct dirent **entries;
	int count = sysfs_list(root, CLASS_FOLDER, &entries);
	bool certain = count >= 0 || errno == ENOENT;
	int class = sysfs_open_folder(root, CLASS_FOLDER);

	for (unsigned i = 0; i < snapshot->adapter_count; i++)
		found[i] = VERBS_NO_DEVICE;
	for (int i = 0; i < count; i++)
		if (text_after(entries[i]->d_name, "uverbs") &&
		    match(root, class, entries[i]->d_name, snapshot, found) < 0)
			certain = false;
	for (unsigned i = 0; certain && i < snapshot->adapter_count; i++)
		snapshot->adapters[i].verbs = found[i];
	file_close(class);
	sysfs_free_list(entries, count);
}
