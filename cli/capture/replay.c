/* Judges a capture as its node was judged. */
#include "cli/capture/capture.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "probe/sysfs.h"

static struct {
	const struct sysfs_calls *inner; /* NULL if no capture is open */
	struct manifest manifest;
	struct path config, state;
} replay;

/* If the file has a mark, sets errno by it, or never returns. */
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

/* Gives a check the capture's node name, config and history, where it has none. */
static void fill_options(struct check_options *options)
{
	options->probe = replay_probe;
	if (!options->node)
		options->node = replay.manifest.node;
	if (!options->config)
		options->config = replay.config.text;
	if (!options->state_folder)
		options->state_folder = replay.state.text;
}

/* If the folder is a capture, reads fail and hang as they did on the node. */
static int run_on_folder(const struct command *command, struct arguments *arguments)
{
	static struct sysfs_calls calls;
	const char *folder = arguments->options[OPTION_ROOT];
	struct error error;
	enum load load =
		format_load(&manifest_format, file_path(folder, CAPTURE_MANIFEST).text, &replay.manifest, &error);

	if (load == LOAD_MISSING)
		return command->run(arguments);
	if (load != LOAD_OK)
		return command_fail("--root: %s", error.text);
	if (arguments->options[OPTION_DEEP])
		return command_fail("--deep needs the node itself: a capture has no fabric to ask");
	replay.config = file_path(folder, CAPTURE_CONFIG);
	replay.state = file_path(folder, CAPTURE_STATE);
	replay.inner = sysfs_use(&calls);
	calls = *replay.inner;
	calls.open_folder = replay_open_folder;
	calls.list = replay_list;
	calls.read = replay_read;
	arguments->fill_options = fill_options;
	return command->run(arguments);
}

static int run_on_archive(const struct command *command, struct arguments *arguments)
{
	const char *file = arguments->options[OPTION_ROOT], *folder = NULL;
	struct tree tree = { 0 };
	struct error error;
	int status;
	bool good = tar_read(file, &tree, &error) == 0 && (folder = scratch_make(&error)) &&
		    tar_unpack(&tree, file, folder, &error) == 0;

	tree_free(&tree);
	arguments->options[OPTION_ROOT] = folder;
	if (!good)
		status = command_fail("--root: %s", error.text);
	else if (access(file_path(folder, "sys").text, F_OK) < 0)
		status = command_fail("--root: \"%s\" has no sys folder", file);
	else
		status = run_on_folder(command, arguments);
	scratch_remove();
	return status;
}

int replay_run_command(const struct command *command, struct arguments *arguments)
{
	const char *root = arguments->options[OPTION_ROOT];
	struct stat status;

	if (!root || stat(root, &status) < 0)
		return command->run(arguments);
	return S_ISDIR(status.st_mode) ? run_on_folder(command, arguments) : run_on_archive(command, arguments);
}
