/*
 * Preloaded into slurmstepd beside ASan, whose allocator in gcc 12 is not safe across fork(). A child waits for
 * ever for a lock that another thread held at that moment. So a fork first lets the other threads fall asleep.
 */
#include <glob.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

#define MOST_LOOKS 2000 /* a millisecond apart */

static bool is_awake(const char *status_file)
{
	FILE *file = fopen(status_file, "re");
	char state = 'S';

	if (!file)
		return false;
	bool is_read = fscanf(file, "%*s (%*[^)]) %c", &state) == 1;

	fclose(file);
	return is_read && (state == 'R' || state == 'D');
}

/* With the caller. */
static size_t count_awake(void)
{
	glob_t threads = { 0 };
	size_t count = 0;

	glob("/proc/self/task/*/stat", GLOB_NOSORT, NULL, &threads);
	for (size_t i = 0; i < threads.gl_pathc; i++)
		count += is_awake(threads.gl_pathv[i]);
	globfree(&threads);
	return count;
}

/* Twice running, since a thread may wake one that has been looked at already. */
static void await_quiet(void)
{
	for (int looks = 0, quiet = 0; quiet < 2 && looks < MOST_LOOKS; looks++) {
		quiet = count_awake() > 1 ? 0 : quiet + 1;
		if (!quiet)
			usleep(1000);
	}
}

__attribute__((constructor)) static void start(void)
{
	pthread_atfork(await_quiet, NULL, NULL);
}
