#include "util/cgroup.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "util/file.h"
#include "util/text.h"

#define UNIFIED "0::"
#define STEP_DEPTH 3

/* From SCOPE/JOB/step_N/slurm to SCOPE/system. Version 2 has the file's last line. */
void cgroup_leave_step(void)
{
	struct path lines, processes;

	file_read_value(AT_FDCWD, "/proc/self/cgroup", lines.text, sizeof(lines.text));
	char *last = strrchr(lines.text, '\n'), *group = last ? last + 1 : lines.text;

	if (fnmatch(UNIFIED "*/*/step_*/slurm", group, 0) != 0)
		return;
	for (int i = 0; i < STEP_DEPTH; i++)
		*strrchr(group, '/') = '\0';
	text_format(processes.text, sizeof(processes.text), "/sys/fs/cgroup%s/system/cgroup.procs",
		    group + strlen(UNIFIED));
	int fd = open(processes.text, O_WRONLY | O_CLOEXEC);

	if (fd >= 0)
		dprintf(fd, "%d", getpid());
	file_close(fd);
}
