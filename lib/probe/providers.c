/* An adapter whose provider is missing looks healthy in sysfs, but libibverbs does not list it. */
#include "probe/readers.h"

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <infiniband/verbs.h>
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "probe/subprocess.h"
#include "util/child.h"
#include "util/file.h"
#include "util/text.h"

struct listing {
	const struct snapshot *snapshot;
	struct ibv_device **devices; /* NULL if there is no list; else of use only in the subprocess */
	bool has[MAX_ADAPTERS];
};

static bool should_be_listed(const struct snapshot *snapshot, const struct adapter *adapter)
{
	return adapter->verbs == VERBS_USABLE && hardware_needs_provider(adapter->driver) &&
	       snapshot_has_live_port(snapshot, adapter);
}

/*
 * The library is loaded here, since linking it would add a tenth to every job start. The subprocess's end frees
 * all.
 */
static void list(void *context)
{
	struct listing *listing = context;
	void *library = dlopen("libibverbs.so.1", RTLD_LAZY | RTLD_GLOBAL);
	struct ibv_device **(*get_list)(int *count) = library ? dlsym(library, "ibv_get_device_list") : NULL;
	struct ibv_device **devices = get_list ? get_list(NULL) : NULL;
	char name[NAME_SIZE];

	if (!devices)
		return;
	for (struct ibv_device **device = devices; *device; device++) {
		text_clean(name, sizeof(name), (*device)->name);
		for (unsigned i = 0; i < listing->snapshot->adapter_count; i++)
			listing->has[i] |= strcmp(listing->snapshot->adapters[i].name, name) == 0;
	}
	listing->devices = devices;
}

static enum verbs what_is_missing(const struct adapter *adapter)
{
	const char *provider = hardware_provider(adapter->driver, adapter->name);
	struct path file;

	if (!provider)
		return VERBS_NO_PROVIDER;
	text_format(file.text, sizeof(file.text), PROVIDER_CONFIG_FOLDER "/%s.driver", provider);
	return access(file.text, F_OK) == 0 ? VERBS_NO_PROVIDER : VERBS_NO_DRIVER_FILE;
}

bool providers_find(struct snapshot *snapshot, int64_t deadline)
{
	bool any = false;

	for_each_adapter(adapter, snapshot)
		any |= should_be_listed(snapshot, adapter);
	struct listing *listing = any ? child_share(sizeof(*listing)) : NULL;
	if (!listing)
		return !any;
	listing->snapshot = snapshot;
	snapshot->providers_in_doubt = !subprocess_run(list, listing, deadline);
	bool answered = !snapshot->providers_in_doubt && listing->devices, all_listed = answered;

	for (unsigned i = 0; answered && i < snapshot->adapter_count; i++) {
		if (!listing->has[i] && should_be_listed(snapshot, &snapshot->adapters[i])) {
			snapshot->adapters[i].verbs = what_is_missing(&snapshot->adapters[i]);
			all_listed = false;
		}
	}
	child_unshare(listing, sizeof(*listing));
	return all_listed;
}

static void stir_folder(uint32_t *hash, const char *path)
{
	struct stat status;

	if (stat(path, &status) < 0)
		return;
	*hash = text_hash(*hash, &status.st_ino, sizeof(status.st_ino));
	*hash = text_hash(*hash, &status.st_ctim, sizeof(status.st_ctim));
}

int64_t providers_stamp(const struct snapshot *snapshot)
{
	uint32_t hash = HASH_START;
	struct path library;
	Dl_info found;

	/* Providers stand in a folder beside the system's libraries, and some are links to those. */
	if (dladdr(gnu_get_libc_version(), &found) &&
	    text_copy(library.text, sizeof(library.text), found.dli_fname)) {
		const char *folder = dirname(library.text);

		stir_folder(&hash, folder);
		stir_folder(&hash, file_path(folder, "libibverbs").text);
	}
	stir_folder(&hash, PROVIDER_CONFIG_FOLDER);
	for_each_adapter(adapter, snapshot)
		if (should_be_listed(snapshot, adapter))
			hash = text_hash(hash, adapter->name, strlen(adapter->name) + 1);
	return (int64_t)hash + 1;
}
