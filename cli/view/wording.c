#include "cli/view/wording.h"

#include <string.h>
#include <time.h>

#include "util/clock.h"

struct phrase wording_count(size_t count, const char *noun)
{
	size_t length = strlen(noun);
	const char *plural =
		noun[length - 1] == 's' || (length > 2 && !strcmp(noun + length - 2, "ch")) ? "es" : "s";
	struct phrase phrase;

	text_format(phrase.text, sizeof(phrase.text), "%zu %s%s", count, noun, count == 1 ? "" : plural);
	return phrase;
}

void wording_add_once(char *list, size_t size, const char *word)
{
	if (!text_list_has(list, word, strlen(word)))
		text_append(list, size, "%s%s", list[0] ? "," : "", word);
}

static struct tm local(int64_t time)
{
	struct tm parts = { 0 };

	localtime_r(&(time_t){ time }, &parts);
	return parts;
}

struct phrase wording_date(int64_t time)
{
	struct tm parts = local(time);
	struct phrase date;

	strftime(date.text, sizeof(date.text), "%b %d %H:%M", &parts);
	return date;
}

struct phrase wording_period(int64_t from, int64_t to)
{
	struct tm first = local(from), last = local(to);
	struct phrase period = wording_date(from);

	if (first.tm_year == last.tm_year && first.tm_yday == last.tm_yday)
		text_append(period.text, sizeof(period.text), " to %02d:%02d", last.tm_hour, last.tm_min);
	else
		text_append(period.text, sizeof(period.text), " to %s", wording_date(to).text);
	return period;
}

struct phrase wording_age(int64_t seconds)
{
	return seconds > 0 ? text_span(seconds * SECOND) : (struct phrase){ "0s" };
}
