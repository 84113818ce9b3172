#include "util/wall_clock.h"

#include <string.h>
#include <time.h>

#include "util/clock.h"

/* A span up to this is told as one time. Health checks at the recommended interval are closer. */
#define ABOUT_SECONDS 150

int64_t wall_clock_now(void)
{
	return time(NULL);
}

int64_t wall_clock_ago(int64_t ms)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	return (now.tv_sec * SECOND + now.tv_nsec / 1000000 - ms) / SECOND;
}

struct local_time {
	char day[16], minute[8];
};

static struct local_time local_time_of(int64_t seconds)
{
	struct local_time text = { "", "" };
	struct tm parts;

	if (localtime_r(&(time_t){ seconds }, &parts)) {
		strftime(text.day, sizeof(text.day), "%b %d ", &parts);
		strftime(text.minute, sizeof(text.minute), "%H:%M", &parts);
	}
	return text;
}

struct phrase wall_clock_between(int64_t after, int64_t before)
{
	bool is_short = before - after <= ABOUT_SECONDS;
	struct local_time today = local_time_of(wall_clock_now());
	struct local_time first = local_time_of(is_short ? (after + before) / 2 : after);
	struct local_time last = local_time_of(before);
	const char *day = strcmp(first.day, today.day) == 0 ? "" : first.day;

	if (is_short)
		return text_phrase("%s%sat about %s", day[0] ? "on " : "", day, first.minute);
	return text_phrase("between %s%s and %s%s", day, first.minute,
			   strcmp(first.day, last.day) == 0 ? "" : last.day, last.minute);
}
