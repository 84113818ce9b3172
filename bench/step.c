/*
 * step PLUGIN ROUNDS: plays slurmstepd to the plugin, in a new process for each step as slurmstepd is, and prints
 * the median time of all the step's hooks in milliseconds. The SPANK calls are stand-ins, which cost next to
 * nothing.
 */
#include <dlfcn.h>
#include <slurm/spank.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

spank_context_t spank_context(void)
{
	return S_CTX_REMOTE;
}

spank_err_t spank_option_register(spank_t spank, struct spank_option *option)
{
	return ESPANK_SUCCESS;
}

spank_err_t spank_get_item(spank_t spank, spank_item_t item, ...)
{
	va_list args;

	va_start(args, item);
	void *value = va_arg(args, void *);
	va_end(args);
	if (item == S_JOB_ENV)
		*(char ***)value = environ;
	else if (item == S_JOB_ID || item == S_JOB_STEPID || item == S_JOB_NNODES)
		*(uint32_t *)value = 2;
	else
		return ESPANK_NOT_AVAIL;
	return ESPANK_SUCCESS;
}

spank_err_t spank_setenv(spank_t spank, const char *name, const char *value, int overwrite)
{
	return setenv(name, value, overwrite) == 0 ? ESPANK_SUCCESS : ESPANK_ERROR;
}

spank_err_t spank_unsetenv(spank_t spank, const char *name)
{
	return unsetenv(name) == 0 ? ESPANK_SUCCESS : ESPANK_ERROR;
}

/* A step on a healthy node is told nothing, so a message means that something else was timed. */
void slurm_spank_log(const char *format, ...)
{
	abort();
}

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

static double time_a_step(const char *path)
{
	static const char *const names[] = { "slurm_spank_init", "slurm_spank_init_post_opt",
					     "slurm_spank_user_init", "slurm_spank_task_init" };
	void *plugin = dlopen(path, RTLD_LAZY);
	spank_f *hooks[4];

	if (!plugin)
		abort();
	for (int i = 0; i < 4; i++)
		hooks[i] = (spank_f *)dlsym(plugin, names[i]);
	double start = now();
	for (int i = 0; i < 4; i++)
		hooks[i](NULL, 0, NULL);
	return now() - start;
}

static int compare(const void *one, const void *other)
{
	return (*(const double *)one > *(const double *)other) - (*(const double *)one < *(const double *)other);
}

int main(int argc, char **argv)
{
	size_t rounds = argc == 3 ? strtoul(argv[2], NULL, 10) : 0;
	double *times =
		mmap(NULL, rounds * sizeof(*times), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (times == MAP_FAILED)
		return EXIT_FAILURE;
	for (size_t round = 0; round < rounds; round++) {
		int status;

		if (fork() == 0) {
			times[round] = time_a_step(argv[1]);
			_exit(EXIT_SUCCESS);
		}
		if (wait(&status) < 0 || status != 0)
			return EXIT_FAILURE;
	}
	qsort(times, rounds, sizeof(*times), compare);
	printf("%.3f\n", times[rounds / 2]);
	return EXIT_SUCCESS;
}
