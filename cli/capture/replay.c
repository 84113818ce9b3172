#include "cli/capture/replay.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/capture/manifest.h"
#include "cli/capture/tree.h"
#include "probe/sysfs.h"

#define LONGEST_MARK 128

static struct {
	const struct sysfs_calls *inner; /* NULL if no capture is open */
	struct manifest manifest;
	struct path config, state;
} replay;

/* If the file holds a mark, sets errno by it, or never returns. */
static bool obey_mark(int folder, const char *name)
{
	char text[LONGEST_MARK] = "";

	replay.inner->read(folder, name, text, sizeof(text) - 1);
	const char *number = text_after(text, MARK_ERROR);

	while (strcmp(text, MARK_NO_ANSWER) == 0)
		pause();
	errno = number ? (int)strtol(number, NULL, 10) : ENODATA;
	return number || strcmp(text, MARK_NOT_READ) == 0;
}

static int replay_open_folder(int parent, const char *name)
{
	return obey_mark(parent, file_path(name, FILE_NOT_OPENED).text) ? -1
									: replay.inner->open_folder(parent, name);
}

static int replay_list(int parent, const char *name, struct dirent ***entries)
{
	return obey_mark(parent, file_path(name, FILE_NOT_LISTED).text) ? -1
									: replay.inner->list(parent, name, entries);
}

static ssize_t replay_read(int folder, const char *name, void *buffer, size_t size)
{
	return obey_mark(folder, name) ? -1 : replay.inner->read(folder, name, buffer, size);
}

int replay_open(const char *folder, struct error *error)
{
	static struct sysfs_calls calls;
	enum load load =
		format_load(&manifest_format, file_path(folder, CAPTURE_MANIFEST).text, &replay.manifest, error);

	if (load != LOAD_OK)
		return load == LOAD_MISSING ? 0 : -1;
	replay.config = file_path(folder, CAPTURE_CONFIG);
	replay.state = file_path(folder, CAPTURE_STATE);
	replay.inner = sysfs_use(&calls);
	calls = *replay.inner;
	calls.open_folder = replay_open_folder;
	calls.list = replay_list;
	calls.read = replay_read;
	return 1;
}

static pid_t replay_probe(const struct probe_request *request, struct snapshot *snapshot)
{
	pid_t pid = 0;

	if (replay.manifest.skipped)
		probe_skip(snapshot, replay.manifest.behind_stuck_probe);
	else
		pid = probe_run(request, snapshot);
	manifest_apply(&replay.manifest, snapshot);
	return pid;
}

void replay_fill_options(struct check_options *options)
{
	if (!replay.inner)
		return;
	options->probe = replay_probe;
	if (!options->node)
		options->node = replay.manifest.node;
	if (!options->config)
		options->config = replay.config.text;
	if (!options->state_folder)
		options->state_folder = replay.state.text;
}
