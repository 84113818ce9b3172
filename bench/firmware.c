/*
 * Preloaded, stands in for an adapter's firmware. It notes in the file FIRMWARE_LOG each read that would reach
 * firmware on hardware and each port opened for MADs, and delays each such read by FIRMWARE_DELAY microseconds.
 * With FIRMWARE_SILENT, a port that is opened for MADs never answers.
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

int umad_open_port(const char *adapter, int port);

static const char *const firmware_files[] = {
	"*ports/*/state",    "*ports/*/phys_state",  "*ports/*/rate",	 "*ports/*/*lid*", "*ports/*/sm_sl",
	"*ports/*/cap_mask", "*ports/*/*counters/*", "*ports/*/pkeys/*", "*device/vpd",
};

static void note(const char *what, int folder, const char *name)
{
	const char *log = getenv("FIRMWARE_LOG");
	char link[32], path[PATH_MAX] = "";

	if (!log)
		return;
	snprintf(link, sizeof(link), "/proc/self/fd/%d", folder);
	if (readlink(link, path, sizeof(path) - 1) < 0)
		path[0] = '\0';
	int fd = (int)syscall(SYS_openat, AT_FDCWD, log, O_WRONLY | O_APPEND | O_CREAT, 0644);
	dprintf(fd, "%s %s/%s\n", what, path, name);
	close(fd);
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int openat(int folder, const char *name, int flags, ...)
{
	const char *delay = getenv("FIRMWARE_DELAY");
	va_list args;

	va_start(args, flags);
	int mode = flags & O_CREAT ? va_arg(args, int) : 0;
	va_end(args);
	for (size_t i = 0; i < sizeof(firmware_files) / sizeof(firmware_files[0]); i++) {
		if (fnmatch(firmware_files[i], name, 0) != 0)
			continue;
		note("read", folder, name);
		if (delay)
			usleep((useconds_t)strtoul(delay, NULL, 10));
		break;
	}
	return (int)syscall(SYS_openat, folder, name, flags, mode);
}

int umad_open_port(const char *adapter, int port)
{
	int (*real)(const char *, int) = (int (*)(const char *, int))dlsym(RTLD_NEXT, "umad_open_port");

	note("mad", -1, adapter ? adapter : "");
	if (getenv("FIRMWARE_SILENT"))
		pause();
	return real(adapter, port);
}
