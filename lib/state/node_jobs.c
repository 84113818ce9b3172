/* The file is a table of starts, by job id. Each step keeps a read lock on the byte at its job's id. */
#include "state/node_jobs.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "util/array.h"
#include "util/clock.h"
#include "util/file.h"
#include "util/paths.h"

#define PLACES 512

struct start {
	int64_t job, uptime;
};

static int open_table(void)
{
	/* If this fails, an event is merely logged without its jobs. */
	return file_open_private(RUN_FOLDER "/jobs", IGNORED);
}

static int write_start(uint32_t job)
{
	struct start start = { job, clock_uptime() };
	int fd = open_table();

	TEMP_FAILURE_RETRY(pwrite(fd, &start, sizeof(start), (off_t)(job % PLACES * sizeof(start))));
	return fd;
}

void node_jobs_add(uint32_t job)
{
	file_close(write_start(job));
}

void node_jobs_add_step(uint32_t job)
{
	fcntl(write_start(job), F_OFD_SETLK, &(struct flock){ .l_type = F_RDLCK, .l_start = job, .l_len = 1 });
}

/* Adds a job unless it is 0 or listed already. Returns the new count. */
static size_t add(uint32_t *jobs, size_t count, uint32_t job)
{
	for (size_t i = 0; i < count; i++)
		if (jobs[i] == job)
			return count;
	jobs[count] = job;
	return count + (job != 0);
}

/* The next job that has a step here, or 0. The kernel names any one lock in a range, so this narrows the range. */
static uint32_t next_with_step(int fd, uint32_t after)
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

bool node_jobs_has_step(uint32_t job)
{
	int fd = open_table();
	bool has_step = next_with_step(fd, job - 1) == job;

	file_close(fd);
	return has_step;
}

bool node_jobs_has_other(uint32_t job, int64_t uptime)
{
	struct start starts[PLACES] = { 0 };
	int fd = open_table();
	uint32_t lowest = next_with_step(fd, 0);
	bool has_other = (lowest && lowest != job) || next_with_step(fd, job);

	TEMP_FAILURE_RETRY(pread(fd, starts, sizeof(starts), 0));
	for (size_t i = 0; uptime && i < PLACES; i++)
		has_other |= starts[i].job != job && starts[i].uptime >= uptime;
	file_close(fd);
	return has_other;
}

static int latest_first(const void *one, const void *other)
{
	return COMPARE(((const struct start *)other)->uptime, ((const struct start *)one)->uptime);
}

size_t node_jobs_since(int64_t uptime, uint32_t *jobs, size_t most)
{
	struct start starts[PLACES] = { 0 };
	size_t count = 0;
	int fd = open_table();

	TEMP_FAILURE_RETRY(pread(fd, starts, sizeof(starts), 0));
	qsort(starts, PLACES, sizeof(*starts), latest_first);
	for (size_t i = 0; i < PLACES && count < most && (i == 0 || starts[i - 1].uptime >= uptime); i++)
		count = add(jobs, count, (uint32_t)starts[i].job);
	for (uint32_t job = 0; count < most && (job = next_with_step(fd, job));)
		count = add(jobs, count, job);
	file_close(fd);
	return count;
}
