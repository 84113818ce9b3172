#include "util/clock.h"

#include <fcntl.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

int64_t clock_uptime(void)
{
	struct timespec now;

	clock_gettime(CLOCK_BOOTTIME, &now);
	return now.tv_sec * SECOND + now.tv_nsec / 1000000;
}

struct moment clock_moment(void)
{
	struct moment now = { .uptime = clock_uptime() };
	int fd = open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return now;
	if (read(fd, now.boot, sizeof(now.boot) - 1) > 0)
		now.boot[strcspn(now.boot, "\n")] = '\0';
	close(fd);
	return now;
}

void clock_sleep(int64_t ms)
{
	nanosleep(&(struct timespec){ .tv_sec = ms / SECOND, .tv_nsec = ms % SECOND * 1000000 }, NULL);
}

int64_t clock_between(const struct moment *earlier, const struct moment *later)
{
	if (strcmp(earlier->boot, later->boot) != 0 || later->uptime < earlier->uptime)
		return -1;
	return later->uptime - earlier->uptime;
}

bool lifetime_advance(struct lifetime *lifetime, const struct moment *moment)
{
	int64_t passed = clock_between(&lifetime->read_at, moment);

	lifetime->now += passed < 0 ? moment->uptime : passed;
	lifetime->read_at = *moment;
	return passed < 0;
}
