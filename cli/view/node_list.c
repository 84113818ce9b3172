#include "cli/view/node_list.h"

#include <slurm/slurm.h>
#include <stdlib.h>
#include <string.h>

#include "config/hostlist.h"

static int compare_names(const void *one, const void *other)
{
	return strverscmp(*(const char *const *)one, *(const char *const *)other);
}

/* libslurm also folds numbers that are too long for NodeName=. */
static bool reads_back(const char *text)
{
	struct error ignored;
	char *copy = strdup(text);
	bool good = copy && hostlist_parse(copy, &ignored) == 0;

	free(copy);
	return good;
}

static bool format_ranges(const char **names, size_t count, char *text, size_t size)
{
	void *list = slurm_hostlist_create("");

	if (!list)
		return false;
	for (size_t i = 0; i < count; i++)
		slurm_hostlist_push_host(list, names[i]);
	bool whole = slurm_hostlist_ranged_string(list, size, text) >= 0;
	slurm_hostlist_destroy(list);
	return whole && reads_back(text);
}

char *node_list_format(const char **names, size_t count)
{
	size_t size = 1;

	qsort(names, count, sizeof(*names), compare_names);
	for (size_t i = 0; i < count; i++)
		size += strlen(names[i]) + strlen("[],");
	char *text = calloc(size, 1), *end = text;

	if (text && !format_ranges(names, count, text, size))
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
