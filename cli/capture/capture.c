#include "cli/capture/capture.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/capture/manifest.h"
#include "cli/capture/recorder.h"
#include "cli/capture/scrub.h"
#include "state/history_file.h"
#include "util/file.h"
#include "util/paths.h"

#define TRIES 3

/* Takes the text, which is NULL if there was no memory for it. */
static void add_text(struct tree *tree, const char *path, char *text)
{
	if (text)
		tree_add(tree, ENTRY_FILE, path, text, strlen(text));
	tree->lacks_memory |= !text;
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
	struct error ignored;
	size_t length;

	if (folder && history_file_load(folder, &history, &ignored) == LOAD_OK) {
		keep_what_counts(&history);
		add_text(tree, CAPTURE_STATE "/history", format_render(&history_file_format, &history, &length));
	}
	history_clear(&history);
}

static void add_config(const struct check *check, struct tree *tree)
{
	char *text = NULL;
	size_t length;
	FILE *out = open_memstream(&text, &length);

	if (out) {
		config_print_for_node(&check->config_file, check->node, out);
		tree->lacks_memory |= fclose(out) != 0;
	}
	add_text(tree, CAPTURE_CONFIG, text);
}

static void add_manifest(const struct check *check, bool skipped, struct tree *tree)
{
	struct manifest manifest = { .release = IB_CHECK_VERSION, .node = CAPTURED_NODE, .skipped = skipped };
	size_t length;

	text_copy(manifest.verdict, sizeof(manifest.verdict), code_verdict_name(check->verdict->severity));
	manifest_take(&manifest, check->snapshot);
	add_text(tree, CAPTURE_MANIFEST, format_render(&manifest_format, &manifest, &length));
}

static int record_check(struct check *check, struct tree *tree, struct error *error)
{
	struct journal *journal = journal_open();

	if (!journal)
		return error_set(error, "out of memory");
	int result = recorder_start(journal, check->options.root, error);

	if (result == 0) {
		result = check_run(check, error);
		recorder_stop();
	}
	if (result == 0)
		result = journal_read(journal, tree, error);
	journal_close(journal);
	return result;
}

/* The history is read before the check and after it, which shows whether another check has saved it meanwhile. */
static int take_once(struct check *check, struct tree *tree, struct error *error)
{
	add_history(check, tree);
	size_t count = tree->count;

	if (record_check(check, tree, error) < 0)
		return -1;
	add_manifest(check, tree->count == count, tree);
	add_history(check, tree);
	add_config(check, tree);
	tree_add(tree, ENTRY_FOLDER, "sys", "", 0);
	return 0;
}

int capture_take(struct check *check, struct tree *tree, bool *steady, struct error *error)
{
	const char *locks = check->options.lock_folder;
	struct tree raw = { 0 };
	int result = 0;

	/* Where no probe has made the lock, none is there to wait for. */
	if (locks && access(file_path(locks, "probe.lock").text, F_OK) < 0)
		check->options.lock_folder = NULL;
	check->options.saves_history = false;

	/* A second probe would only pile up behind one that is stuck. */
	for (int try = 1;; try++) {
		result = take_once(check, &raw, error);
		*steady = tree_settle(&raw);
		if (result < 0 || *steady || try == TRIES || check->snapshot->abandoned)
			break;
		tree_free(&raw);
	}
	scrub_tree(&raw, tree);
	tree_settle(tree);
	tree_free(&raw);
	return result == 0 && tree->lacks_memory ? error_set(error, "out of memory") : result;
}
