#include "store/user_file.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "util/text.h"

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

mode_t user_file_mode(const char *path, struct error *error)
{
	struct stat status;

	error_set(error, "\"%.*s\" did not answer", SHOWN_PATH, path);
	return stat(path, &status) == 0 && S_ISREG(status.st_mode) ? status.st_mode : 0;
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
