#include "state/conf_path.h"

#include <fcntl.h>
#include <string.h>

#include "util/paths.h"

#define SAVED_PATH RUN_FOLDER "/slurm-conf"

void conf_path_save(const char *path)
{
	if (path)
		file_update(SAVED_PATH, path, strlen(path), false, IGNORED);
}

struct path conf_path_load(void)
{
	struct path path;

	file_read_value(AT_FDCWD, SAVED_PATH, path.text, sizeof(path.text));
	return path;
}
