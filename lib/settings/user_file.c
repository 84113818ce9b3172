#include "settings/user_file.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <glob.h>
#include <string.h>
#include <sys/stat.h>

#include "util/text.h"

bool user_file_is(const char *word, const char *pattern)
{
	return word && fnmatch(pattern, word, FNM_EXTMATCH) == 0;
}

bool user_file_is_one_of(const char *word, const char *programs)
{
	const char *name = basename(word);

	return text_list_has(programs, name, strcspn(name, "."));
}

bool user_file_next(const char **list, const char *separators, const char *suffix, struct path *path)
{
	while (*list && *(*list += strspn(*list, separators))) {
		const char *item = *list;

		*list += strcspn(item, separators);
		if (text_format(path->text, sizeof(path->text), "%.*s%s", (int)(*list - item), item, suffix))
			return true;
	}
	return false;
}

static void blame(const char *path, struct error *error)
{
	error_set(error, "\"%.*s\" did not answer", SHOWN_PATH, path);
}

mode_t user_file_mode(const char *path, struct error *error)
{
	struct stat status;

	blame(path, error);
	return stat(path, &status) == 0 && S_ISREG(status.st_mode) ? status.st_mode : 0;
}

bool user_file_starts_with(const char *path, const char *text)
{
	char start[64] = "";

	return file_read_start(AT_FDCWD, path, start, sizeof(start) - 1) > 0 && text_after(start, text);
}

int user_file_read(const char *path, size_t limit, char **text, struct error *error)
{
	struct error cause;
	size_t length;

	*text = file_read(path, limit, &length, &cause);
	if (*text || errno == EACCES || errno == ENOENT)
		return 0;
	if (errno == EFBIG)
		return error_set(error, "\"%.*s\" is past the limit of %zu MiB", SHOWN_PATH, path, limit >> 20);
	return error_set(error, "\"%.*s\" cannot be read: %s", SHOWN_PATH, path, strerror(errno));
}

bool user_file_is_among(const struct strings *strings, const char *string)
{
	for_each_string(each, strings)
		if (strcmp(each, string) == 0)
			return true;
	return false;
}

bool user_file_add_once(struct strings *strings, const char *string)
{
	return !user_file_is_among(strings, string) && argz_add(&strings->items, &strings->size, string) == 0;
}

void user_file_match(const char *pattern, struct strings *paths, struct error *error)
{
	glob_t found = { 0 };

	blame(pattern, error);
	if (glob(pattern, GLOB_BRACE, NULL, &found) == 0)
		for (size_t i = 0; i < found.gl_pathc; i++)
			argz_add(&paths->items, &paths->size, found.gl_pathv[i]);
	globfree(&found);
}
