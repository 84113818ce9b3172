#include "cli/view/wording.h"

#include <slurm/slurm.h>
#include <string.h>
#include <time.h>

#include "cli/common/allocated.h"
#include "config/hostlist.h"
#include "util/array.h"
#include "util/clock.h"

struct phrase wording_count(size_t count, const char *noun)
{
	size_t length = strlen(noun);
	const char *plural =
		noun[length - 1] == 's' || (length > 2 && !strcmp(noun + length - 2, "ch")) ? "es" : "s";

	return text_phrase("%zu %s%s", count, noun, count == 1 ? "" : plural);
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

/* libslurm also folds numbers that are too long for NodeName=. */
static bool reads_back(const char *text)
{
	char *copy = allocated(strdup(text));
	bool good = hostlist_parse(copy, IGNORED) == 0;

	free(copy);
	return good;
}

static bool format_ranges(const char **names, size_t count, char *text, size_t size)
{
	void *list = allocated(slurm_hostlist_create(""));

	for (size_t i = 0; i < count; i++)
		slurm_hostlist_push_host(list, names[i]);
	bool whole = slurm_hostlist_ranged_string(list, size, text) >= 0;
	slurm_hostlist_destroy(list);
	return whole && reads_back(text);
}

char *node_list_format(const char **names, size_t count)
{
	size_t size = 1;

	qsort(names, count, sizeof(*names), array_by_name);
	for (size_t i = 0; i < count; i++)
		size += strlen(names[i]) + strlen("[],");
	char *text = allocated(calloc(size, 1)), *end = text;

	if (!format_ranges(names, count, text, size))
		for (size_t i = 0; i < count; i++)
			end = stpcpy(stpcpy(end, i ? "," : ""), names[i]);
	return text;
}

size_t node_list_count(const char *text)
{
	void *list = slurm_hostlist_create(text);

	if (!list)
		return 0;
	slurm_hostlist_uniq(list);
	size_t count = (size_t)slurm_hostlist_count(list);

	slurm_hostlist_destroy(list);
	return count;
}
