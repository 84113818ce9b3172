/* The command that makes a capture. */
#include "cli/capture/capture.h"

#include <unistd.h>

#include "cli/common/allocated.h"
#include "state/history_file.h"
#include "util/file.h"

#define TRIES 3
#define STANDARD_OUTPUT "-"

/* Frees the text. */
static void add_text(struct tree *tree, const char *path, char *text)
{
	tree_add(tree, ENTRY_FILE, path, text, strlen(text));
	free(text);
}

/* Drains, jobs and events other than losses name nodes, users' work and switches, and no verdict rests on them. */
static void keep_what_counts(struct history *history)
{
	size_t kept = 0;

	history->node_count = 0;
	for_each_logged(logged, &history->log) {
		if (logged->event.kind != EVENT_LOSS)
			continue;
		memset(logged->event.jobs, 0, sizeof(logged->event.jobs));
		logged->jobs[0] = '\0';
		history->log.events[kept++] = *logged;
	}
	history->log.count = kept;
}

/* A history that cannot be loaded counts as none, here as in the check. */
static void add_history(const struct check *check, struct tree *tree)
{
	const char *folder = check->options.state_folder;
	struct history history = { 0 };
	size_t length;

	if (folder && history_file_load(folder, &history, IGNORED) == LOAD_OK) {
		keep_what_counts(&history);
		add_text(tree, CAPTURE_STATE "/history",
			 allocated(format_render(&history_file_format, &history, &length)));
	}
	history_clear(&history);
}

static void add_config(const struct check *check, struct tree *tree)
{
	char *text = NULL;
	size_t length;
	FILE *out = allocated(open_memstream(&text, &length));

	config_print_for_node(&check->config_file, check->node, out);
	allocated_close(out, &text);
	add_text(tree, CAPTURE_CONFIG, text);
}

/* The history is read before the check and after it, which shows whether another check has saved it meanwhile. */
static int take_once(struct check *check, struct tree *tree, struct error *error)
{
	add_history(check, tree);
	size_t count = tree->count;

	if (recorder_run_check(check, tree, error) < 0)
		return -1;
	add_text(tree, CAPTURE_MANIFEST, manifest_render(check, tree->count == count));
	add_history(check, tree);
	add_config(check, tree);
	tree_add(tree, ENTRY_FOLDER, "sys", "", 0);
	return 0;
}

/* Clears *steady if the node changed under each of several tries. The tree is to be freed even on failure. */
static int capture_take(struct check *check, struct tree *tree, bool *steady, struct error *error)
{
	const char *locks = check->options.lock_folder;

	/* Where no probe has made the lock, none is there to wait for. */
	if (locks && access(file_path(locks, "probe.lock").text, F_OK) < 0)
		check->options.lock_folder = NULL;
	check->options.saves_history = false;

	/* A second probe would only pile up behind one that is stuck. */
	for (int try = 1;; try++) {
		if (take_once(check, tree, error) < 0)
			return -1;
		*steady = tree_settle(tree);
		if (*steady || try == TRIES || check->snapshot->abandoned)
			break;
		tree_free(tree);
	}
	scrub_tree(tree);
	tree_settle(tree);
	return 0;
}

static int save(const struct tree *tree, const char *file, struct error *error)
{
	char *bytes = NULL;
	size_t length;

	if (strcmp(file, STANDARD_OUTPUT) == 0)
		return tar_write(tree, file, stdout, error);
	FILE *out = allocated(open_memstream(&bytes, &length));
	int result = tar_write(tree, file, out, error);

	allocated_close(out, &bytes);
	if (result == 0)
		result = file_save(file, bytes, length, error);
	free(bytes);
	return result;
}

static int run(const struct arguments *arguments)
{
	const char *file = arguments->operand;
	struct tree tree = { 0 };
	struct check check;
	struct error error;
	bool steady;

	if (!file || !file[0])
		return command_fail("capture needs the name of a file to write, such as node.tar.gz");
	if (strcmp(file, STANDARD_OUTPUT) == 0 && isatty(STDOUT_FILENO))
		return command_fail("an archive is not written to a terminal");

	/* Before the probe, which may take its time. */
	if (strcmp(file, STANDARD_OUTPUT) != 0 && file_find_folder(file, &error) < 0)
		return command_fail("%s", error.text);
	if (command_open_check(arguments, &check) != 0)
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
