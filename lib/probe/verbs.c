/* Whether programs can open each adapter: it needs a uverbs device, and a provider library for libibverbs. */
#include "probe/readers.h"

#include <dlfcn.h>
#include <errno.h>
#include <glob.h>
#include <gnu/libc-version.h>
#include <infiniband/verbs.h>
#include <libgen.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/child.h"

#define CLASS_FOLDER "sys/class/infiniband_verbs"

/* Goes by the ibdev file, since uverbsN need not belong to the Nth adapter. Returns false if it is unreadable. */
static bool match(struct probing *probing, int class, const char *uverbs)
{
	struct attribute owner = sysfs_read(class, NULL, "%s/ibdev", uverbs);

	if (owner.failed)
		return false;

	/* A tree that was copied without its dev folder says nothing of device nodes. */
	bool has_node = sysfs_exists(probing->root, file_path("dev/infiniband", uverbs).text) ||
			!sysfs_exists(probing->root, "dev");

	for_each_device(device, probing)
		if (strcmp(device->folder_name, owner.text) == 0)
			device->verbs = has_node ? VERBS_USABLE : VERBS_NO_NODE;
	return true;
}

void verbs_find_devices(struct probing *probing)
{
	int class = sysfs_open_folder(probing->root, CLASS_FOLDER), cause;
	bool all_matched = true;

	for_each_device(device, probing)
		device->verbs = VERBS_NO_DEVICE;
	for_each_entry(entry, probing->root, CLASS_FOLDER, &cause)
		all_matched &= !text_after(entry.name, "uverbs") || match(probing, class, entry.name);
	if (!all_matched || (cause && cause != ENOENT))
		for_each_device(device, probing)
			device->verbs = VERBS_USABLE;
	file_close(class);
}

static bool should_be_listed(const struct snapshot *snapshot, const struct adapter *adapter)
{
	return adapter->verbs == VERBS_USABLE && hardware_needs_provider(adapter->driver) &&
	       snapshot_has_live_port(snapshot, adapter);
}

static bool is_listed(struct ibv_device **devices, const struct adapter *adapter)
{
	char name[NAME_SIZE];

	for (; *devices; devices++) {
		text_clean(name, sizeof(name), (*devices)->name);
		if (strcmp(adapter->name, name) == 0)
			return true;
	}
	return false;
}

/* libibverbs only prints why a provider does not load, so we load it again. It may be built for another release. */
static enum verbs try_provider(const char *folder, const char *provider, char error[LOADER_ERROR_SIZE])
{
	enum verbs verbs = VERBS_NO_PROVIDER;
	struct path pattern = file_path_format("%s/{libibverbs/,}lib%s-rdmav*.so", folder, provider);
	glob_t found = { 0 };

	glob(pattern.text, GLOB_BRACE, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc && !error[0]; i++) {
		if (access(found.gl_pathv[i], F_OK) < 0)
			continue;
		verbs = VERBS_BAD_PROVIDER;
		if (dlopen(found.gl_pathv[i], RTLD_NOW))
			continue;
		const char *cause = dlerror(), *shorter = text_after(cause, file_path(folder, "").text);

		text_clean(error, LOADER_ERROR_SIZE, shorter ? shorter : cause);
	}
	globfree(&found);
	return verbs;
}

/* `folder` is that of libibverbs. */
static enum verbs why_unlisted(const struct adapter *adapter, const char *folder, char error[LOADER_ERROR_SIZE])
{
	const char *provider = hardware_provider(adapter->driver, adapter->name);
	struct path file;

	if (!provider)
		return VERBS_NO_PROVIDER;
	text_format(file.text, sizeof(file.text), PROVIDER_CONFIG_FOLDER "/%s.driver", provider);
	return access(file.text, F_OK) == 0 ? try_provider(folder, provider, error) : VERBS_NO_DRIVER_FILE;
}

/* The folder of the library that has this address; or empty. */
static struct path library_folder(const void *address)
{
	struct path folder = { "" };
	Dl_info found;

	if (dladdr(address, &found) && text_copy(folder.text, sizeof(folder.text), found.dli_fname))
		dirname(folder.text);
	return folder;
}

/* libibverbs is loaded here, as linking it would add a tenth to every job start. The subprocess frees nothing. */
static void list(void *context)
{
	struct snapshot *snapshot = context;
	void *library = dlopen("libibverbs.so.1", RTLD_LAZY | RTLD_GLOBAL);
	struct ibv_device **(*get_list)(int *count) = library ? dlsym(library, "ibv_get_device_list") : NULL;
	struct ibv_device **devices = get_list ? get_list(NULL) : NULL;

	for_each_adapter(adapter, snapshot) {
		if (!should_be_listed(snapshot, adapter) || (devices && is_listed(devices, adapter)))
			continue;
		snapshot->providers_stamp = 0;
		if (devices)
			adapter->verbs =
				why_unlisted(adapter, library_folder(get_list).text, adapter->loader_error);
	}
}

static void stir_folder(uint32_t *hash, const char *path)
{
	struct stat status;

	if (stat(path, &status) < 0)
		return;
	*hash = text_hash(*hash, &status.st_ino, sizeof(status.st_ino));
	*hash = text_hash(*hash, &status.st_ctim, sizeof(status.st_ctim));
}

/* A cheap positive number that changes when an adapter comes into use, or a provider is installed or removed. */
static int64_t providers_stamp(const struct snapshot *snapshot)
{
	uint32_t hash = HASH_START;
	struct path libraries = library_folder(gnu_get_libc_version());

	/* Providers stand in a folder beside the system's libraries, and some are links to those. */
	stir_folder(&hash, libraries.text);
	stir_folder(&hash, file_path(libraries.text, "libibverbs").text);
	stir_folder(&hash, PROVIDER_CONFIG_FOLDER);
	for_each_adapter(adapter, snapshot)
		if (should_be_listed(snapshot, adapter))
			hash = text_hash(hash, adapter->name, strlen(adapter->name) + 1);
	return (int64_t)hash + 1;
}

void verbs_find_providers(const struct probe_request *request, struct snapshot *snapshot)
{
	const struct history *history = request->history;
	bool any = false;

	snapshot->providers_stamp = providers_stamp(snapshot);
	if (request->trusts_providers && snapshot->providers_stamp == history->providers_stamp &&
	    clock_between(&history->lifetime.read_at, &snapshot->taken) >= 0)
		return;
	for_each_adapter(adapter, snapshot)
		any |= should_be_listed(snapshot, adapter);
	if (!any || child_run_silent(list, snapshot, request->deadline))
		return;

	/* What a subprocess wrote before it crashed or hung does not count. */
	snapshot->providers_in_doubt = true;
	snapshot->providers_stamp = 0;
	for_each_adapter(adapter, snapshot) {
		adapter->loader_error[0] = '\0';
		if (adapter->verbs >= VERBS_NO_DRIVER_FILE)
			adapter->verbs = VERBS_USABLE;
	}
}
