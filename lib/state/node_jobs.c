/* The file is a table of starts, by job id. A job is held by a read lock on the byte at its id. */
#include "state/node_jobs.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "util/clock.h"
#include "util/file.h"
#include "util/paths.h"

#define PLACES 512

struct start {
	int64_t job, uptime;
};

struct list {
	uint32_t *jobs;
	size_t count, most;
};

static int open_table(void)
{
	struct error ignored; /* an event is then merely logged without its jobs */

	return file_open_private(RUN_FOLDER "/jobs", &ignored);
}

static int write_start(uint32_t job)
{
	struct start start = { job, clock_uptime() };
	int fd = open_table();

	TEMP_FAILURE_RETRY(pwrite(fd, &start, sizeof(start), (off_t)(job % PLACES * sizeof(start))));
	return fd;
}

void node_jobs_note_start(uint32_t job)
{
	file_close(write_start(job));
}

void node_jobs_hold(uint32_t job)
{
	fcntl(write_start(job), F_OFD_SETLK, &(struct flock){ .l_type = F_RDLCK, .l_start = job, .l_len = 1 });
}

static void add(struct list *list, uint32_t job)
{
	for (size_t i = 0; i < list->count; i++)
		if (list->jobs[i] == job)
			return;
	if (job && list->count < list->most)
		list->jobs[list->count++] = job;
}

/* The kernel names any one lock in a range, so the lowest is found by narrowing it. Returns 0 for none. */
static uint32_t next_held(int fd, uint32_t after)
{
	off_t first = (off_t)after + 1, lowest = 0;

	while (lowest != first) {
		struct flock lock = { .l_type = F_WRLCK, .l_start = first, .l_len = lowest ? lowest - first : 0 };

		if (fcntl(fd, F_OFD_GETLK, &lock) < 0 || lock.l_type == F_UNLCK || lock.l_start < first)
			break;
		lowest = lock.l_start;
	}
	return (uint32_t)lowest;
}

static int latest_first(const void *one, const void *other)
{
	int64_t a = ((const struct start *)one)->uptime, b = ((const struct start *)other)->uptime;

	return (a < b) - (a > b);
}

size_t node_jobs_since(int64_t uptime, uint32_t *jobs, size_t most)
{
	struct start starts[PLACES] = { 0 };
	struct list list = { .most = most };
	int fd = open_table();

	list.jobs = jobs;
	TEMP_FAILURE_RETRY(pread(fd, starts, sizeof(starts), 0));
	qsort(starts, PLACES, sizeof(*starts), latest_first);
	for (size_t i = 0; i < PLACES && (i == 0 || starts[i - 1].uptime >= uptime); i++)
		add(&list, (uint32_t)starts[i].job);
	for (uint32_t job = 0; (job = next_held(fd, job));)
		add(&list, job);
	file_close(fd);
	return list.count;
}
