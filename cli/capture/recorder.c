/* Records all that the probe looks at: each file with its bytes or its error, and the links that lead to it. */
#include "cli/capture/capture.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/common/allocated.h"
#include "probe/sysfs.h"
#include "util/child.h"

#define TEXT_SIZE ((size_t)CAPTURE_MAX_MIB << 20)

struct journal_entry {
	atomic_bool is_whole;
	enum entry_kind kind;
	size_t start, length; /* in the text: the terminated path, and then that many bytes */
};

/* In shared memory, so that it outlasts a probe that is abandoned. Only the pages that are filled cost memory. */
struct journal {
	atomic_size_t count, used;
	struct journal_entry entries[CAPTURE_MAX_ENTRIES];
	char text[TEXT_SIZE];
};

#define MAX_LINKS 16 /* on the way to one file */

/* Where a capture keeps what a tree under --root links to beyond itself. */
#define OUTSIDE "outside"

static struct {
	struct journal *journal;
	const struct sysfs_calls *inner;
	struct path root; /* with no link in it; empty for "/" */
} recorder;

/* A way through the file system, taken name by name as the kernel takes it. */
struct walk {
	struct path at; /* absolute, with no link in it; empty for "/" */
	enum {
		AT_FOLDER,
		AT_FILE,
		AT_LINK,
		AT_FORBIDDEN, /* below a folder that may not be searched, so that the path is taken on trust */
		AT_NOTHING,
	} state;
	unsigned links;
};

static const char *inside(const char *path)
{
	const char *rest = text_after(path, recorder.root.text);

	return rest && (*rest == '/' || *rest == '\0') ? rest + (*rest == '/') : NULL;
}

static struct path captured_path(const char *path)
{
	return file_path_format("%s%s", inside(path) ? "" : OUTSIDE, inside(path) ? inside(path) : path);
}

/* Takes no lock, which a thread could die holding. */
static void add_entry(enum entry_kind kind, const char *path, const void *bytes, size_t length)
{
	struct journal *journal = recorder.journal;
	struct path captured = captured_path(path);

	if (!captured.text[0])
		return;
	size_t size = strlen(captured.text) + 1 + length;
	size_t index = atomic_fetch_add(&journal->count, 1), start = atomic_fetch_add(&journal->used, size);

	if (index >= CAPTURE_MAX_ENTRIES || start + size > TEXT_SIZE)
		return;
	struct journal_entry *entry = &journal->entries[index];

	memcpy(stpcpy(journal->text + start, captured.text) + 1, bytes, length);
	entry->kind = kind;
	entry->start = start;
	entry->length = length;
	entry->is_whole = true;
}

static int journal_read(const struct journal *journal, struct tree *tree, struct error *error)
{
	size_t count = journal->count;

	if (count > CAPTURE_MAX_ENTRIES || journal->used > TEXT_SIZE)
		return error_set(error, "the check reads more than a capture's limit of %d files or %d MiB",
				 CAPTURE_MAX_ENTRIES, CAPTURE_MAX_MIB);
	for_each_in(entry, journal->entries, count) {
		if (!entry->is_whole)
			continue;
		const char *path = journal->text + entry->start;

		tree_add(tree, entry->kind, path, path + strlen(path) + 1, entry->length);
	}
	return 0;
}

static void add_text(enum entry_kind kind, const char *path, const char *text)
{
	add_entry(kind, path, text, strlen(text));
}

static void add_error(const char *path, int cause)
{
	char mark[LONGEST_MARK];

	text_format(mark, sizeof(mark), MARK_ERROR "%d, %s\n", cause, strerror(cause));
	add_text(ENTRY_MARK, path, mark);
}

/* The kernel's links are kept as they are written. Others are bent, lest they lead to the reader's own files. */
static void add_link(const char *path, const char *target)
{
	struct path real, bent = { "" };

	if (inside(path) && tree_link_stays_inside(inside(path), target)) {
		add_text(ENTRY_LINK, path, target);
		return;
	}
	struct path from = captured_path(path);

	if (!realpath(path, real.text))
		text_format(real.text, sizeof(real.text), "/" OUTSIDE "/%s", basename(target));
	for (const char *slash = from.text; (slash = strchr(slash, '/')); slash++)
		text_append(bent.text, sizeof(bent.text), "../");
	text_append(bent.text, sizeof(bent.text), "%s", captured_path(real.text).text);
	add_text(ENTRY_LINK, path, bent.text);
}

static void go_up(struct walk *walk)
{
	char *slash = strrchr(walk->at.text, '/');

	if (slash)
		*slash = '\0';
}

/* A folder that is only passed through needs no entry, since whatever lies in it implies it. */
static void add_place(const struct walk *walk)
{
	if (walk->state == AT_FOLDER)
		add_text(ENTRY_FOLDER, walk->at.text, "");
	else if (walk->state == AT_FILE)
		add_text(ENTRY_MARK, walk->at.text, MARK_NOT_READ);
}

static void go_down(struct walk *walk, const char *name, size_t length)
{
	struct stat status;

	text_append(walk->at.text, sizeof(walk->at.text), "/%.*s", (int)length, name);
	if (lstat(walk->at.text, &status) == 0) {
		walk->state = S_ISDIR(status.st_mode) ? AT_FOLDER : S_ISLNK(status.st_mode) ? AT_LINK : AT_FILE;
	} else if (errno == EACCES) {
		walk->state = AT_FORBIDDEN;
	} else {
		go_up(walk);
		add_place(walk);
		walk->state = AT_NOTHING;
	}
}

/* Records the link. To follow it, puts its target before the rest of the way, and returns that. */
static const char *meet_link(struct walk *walk, struct path *way, const char *rest, bool follows)
{
	struct path target = { "" };

	if (readlink(walk->at.text, target.text, sizeof(target.text) - 1) < 0 || ++walk->links > MAX_LINKS) {
		walk->state = AT_NOTHING;
		return rest;
	}
	add_link(walk->at.text, target.text);
	if (!follows)
		return rest;
	go_up(walk);
	if (target.text[0] == '/')
		walk->at.text[0] = '\0';
	walk->state = AT_FOLDER;
	*way = file_path(target.text, rest);
	return way->text;
}

static struct walk start_at(int folder)
{
	struct walk walk = { .state = AT_FOLDER };

	if (readlink(text_phrase("/proc/self/fd/%d", folder).text, walk.at.text, sizeof(walk.at.text) - 1) < 0)
		walk.state = AT_NOTHING;
	if (strcmp(walk.at.text, "/") == 0)
		walk.at.text[0] = '\0';
	return walk;
}

/* Records what is at the end of the way, and on it. Opens nothing, so it asks no adapter. Keeps errno. */
static struct walk take_way(int folder, const char *name, bool follows_last_link)
{
	int cause = errno;
	struct walk walk = start_at(folder);
	struct path way;

	for (size_t length; walk.state != AT_NOTHING && *(name += strspn(name, "/"));) {
		length = strcspn(name, "/");
		if (length == 2 && text_after(name, "..")) {
			add_place(&walk);
			go_up(&walk);
		} else if (length > 1 || *name != '.') {
			go_down(&walk, name, length);
		}
		name += length;
		if (walk.state == AT_LINK)
			name = meet_link(&walk, &way, name, *name || follows_last_link);
	}
	add_place(&walk);
	errno = cause;
	return walk;
}

/* A folder that is missing, or is a file, fails in the same way in the capture. */
static void add_folder(int parent, const char *name, bool failed, const char *error_file)
{
	int cause = errno;
	struct walk walk = take_way(parent, name, true);

	if (failed && (walk.state == AT_FOLDER || walk.state == AT_FORBIDDEN))
		add_error(file_path(walk.at.text, error_file).text, cause);
	errno = cause;
}

static int record_open_folder(int parent, const char *name)
{
	int folder = recorder.inner->open_folder(parent, name);

	add_folder(parent, name, folder < 0, FILE_NOT_OPENED);
	return folder;
}

static int record_find(int folder, const char *name)
{
	take_way(folder, name, false);
	return recorder.inner->find(folder, name);
}

static int record_list(int parent, const char *name, struct dirent ***entries)
{
	int count = recorder.inner->list(parent, name, entries);

	add_folder(parent, name, count < 0, FILE_NOT_LISTED);
	for (int i = 0; i < count; i++)
		take_way(parent, file_path(name, (*entries)[i]->d_name).text, false);
	return count;
}

static ssize_t record_read_link(int folder, const char *name, char *buffer, size_t size)
{
	take_way(folder, name, false);
	return recorder.inner->read_link(folder, name, buffer, size);
}

static ssize_t record_read(int folder, const char *name, void *buffer, size_t size)
{
	struct walk walk = take_way(folder, name, true);

	if (walk.state != AT_FILE && walk.state != AT_FORBIDDEN)
		return recorder.inner->read(folder, name, buffer, size);
	add_text(ENTRY_MARK, walk.at.text, MARK_NO_ANSWER);
	ssize_t length = recorder.inner->read(folder, name, buffer, size);
	int cause = errno;

	if (length < 0)
		add_error(walk.at.text, cause);
	else
		add_entry(ENTRY_FILE, walk.at.text, buffer, (size_t)length);
	errno = cause;
	return length;
}

int recorder_run_check(struct check *check, struct tree *tree, struct error *error)
{
	static const struct sysfs_calls calls = {
		record_open_folder, record_find, record_list, record_read_link, record_read,
	};
	const char *root = check->options.root;

	if (access("/proc/self/fd", F_OK) < 0)
		return error_system(error, "use", "/proc/self/fd");
	if (!realpath(root ? root : "/", recorder.root.text))
		return error_system(error, "open", root);
	if (strcmp(recorder.root.text, "/") == 0)
		recorder.root.text[0] = '\0';
	recorder.journal = allocated(child_share(sizeof(*recorder.journal)));
	recorder.inner = sysfs_use(&calls);
	int result = check_run(check, error);

	sysfs_use(recorder.inner);
	if (result == 0)
		result = journal_read(recorder.journal, tree, error);
	child_unshare(recorder.journal, sizeof(*recorder.journal));
	return result;
}
