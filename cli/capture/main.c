/* The command that makes a capture, and what lets --root take one. */
#include "cli/capture/main.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/capture/capture.h"
#include "cli/capture/replay.h"
#include "cli/capture/scratch.h"
#include "cli/capture/tar.h"
#include "util/file.h"

#define STANDARD_OUTPUT "-"

static int save(const struct tree *tree, const char *file, struct error *error)
{
	char *bytes = NULL;
	size_t length;

	if (strcmp(file, STANDARD_OUTPUT) == 0)
		return tar_write(tree, file, stdout, error);
	FILE *out = open_memstream(&bytes, &length);
	int result = out ? tar_write(tree, file, out, error) : error_system(error, "write", file);

	if (out)
		fclose(out); /* tar_write() has flushed it */
	if (result == 0)
		result = file_save(file, bytes, length, error);
	free(bytes);
	return result;
}

/* Before the probe, which may take its time. */
static int check_destination(const char *file)
{
	struct error error;

	if (!file || !file[0])
		return command_fail("capture needs the name of a file to write, such as node.tar.gz");
	if (strcmp(file, STANDARD_OUTPUT) == 0)
		return isatty(STDOUT_FILENO) ? command_fail("an archive is not written to a terminal") : 0;
	return file_find_folder(file, &error) < 0 ? command_fail("%s", error.text) : 0;
}

static int run(const struct arguments *arguments)
{
	const char *file = arguments->operand;
	struct tree tree = { 0 };
	struct check check;
	struct error error;
	bool steady;

	if (check_destination(file) != 0 || command_open_check(arguments, &check) != 0)
		return EXIT_MISUSE;
	bool saved = capture_take(&check, &tree, &steady, &error) == 0 && save(&tree, file, &error) == 0;

	/* Standard output may be the archive. */
	if (saved)
		fprintf(stderr, "ib-check: captured %s, whose verdict is %s%s\n", check.node,
			code_verdict_name(check.verdict->severity),
			steady ? "" : "; it kept changing, so the capture may be judged otherwise");
	tree_free(&tree);
	check_close(&check);
	return saved ? EXIT_SUCCESS : command_fail("%s", error.text);
}

const struct command capture_command = {
	.name = "capture",
	.operand = "FILE",
	.summary = "write what a check reads to an archive, for a bug report",
	.details =
		"Writes to FILE a tar archive of what a check of this node reads: sysfs, the config and the\n"
		"history. Host names, GUIDs, serial numbers and addresses are replaced. It changes nothing.\n"
		"FILE is compressed if it ends in .gz, .xz, .bz2 or .zst; \"-\" is standard output.\n"
		"--root takes the archive, or the folder that it is unpacked in, and judges it as the node was.\n",
	.examples = "  sudo ib-check capture node.tar.gz\n"
		    "  ib-check explain --root node.tar.gz\n",
	.reads_details = true,
	.options = TAKES_NODE_OPTIONS,
	.run = run,
};

static int run_on_folder(const struct command *command, const struct arguments *arguments)
{
	struct error error;
	int is_capture = replay_open(arguments->options[OPTION_ROOT], &error);

	if (is_capture < 0)
		return command_fail("--root: %s", error.text);
	if (is_capture && arguments->options[OPTION_DEEP])
		return command_fail("--deep needs the node itself: a capture has no fabric to ask");
	return command->run(arguments);
}

static int run_on_archive(const struct command *command, const struct arguments *arguments)
{
	const char *file = arguments->options[OPTION_ROOT], *folder = NULL;
	struct arguments unpacked = *arguments;
	struct tree tree = { 0 };
	struct error error;
	int status;

	bool good = tar_read(file, &tree, &error) == 0 && (folder = scratch_make(&error)) &&
		    tar_unpack(&tree, file, folder, &error) == 0;

	tree_free(&tree);
	unpacked.options[OPTION_ROOT] = folder;
	if (!good)
		status = command_fail("--root: %s", error.text);
	else if (access(file_path(folder, "sys").text, F_OK) < 0)
		status = command_fail("--root: \"%s\" has no sys folder", file);
	else
		status = run_on_folder(command, &unpacked);
	scratch_remove();
	return status;
}

int capture_run_command(const struct command *command, const struct arguments *arguments)
{
	const char *root = arguments->options[OPTION_ROOT];
	struct stat status;

	if (!root || stat(root, &status) < 0)
		return command->run(arguments);
	return S_ISDIR(status.st_mode) ? run_on_folder(command, arguments) : run_on_archive(command, arguments);
}
