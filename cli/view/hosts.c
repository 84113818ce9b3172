#include "cli/view/hosts.h"

#include <stdlib.h>
#include <string.h>

#include "cli/view/node_list.h"
#include "util/array.h"

#define SHORT_LIST 100

void hosts_add(struct hosts *hosts, const char *name)
{
	const char **place = ARRAY_ADD(hosts->names, hosts->count);

	hosts->out_of_memory |= !place;
	if (place)
		*place = name;
}

static int compare_names(const void *one, const void *other)
{
	return strcmp(*(const char *const *)one, *(const char *const *)other);
}

bool hosts_finish(struct hosts *hosts)
{
	size_t kept = 0;

	if (hosts->count > 0)
		qsort(hosts->names, hosts->count, sizeof(*hosts->names), compare_names);
	for (size_t i = 0; i < hosts->count; i++)
		if (kept == 0 || strcmp(hosts->names[i], hosts->names[kept - 1]) != 0)
			hosts->names[kept++] = hosts->names[i];
	hosts->count = kept;
	hosts->list = kept ? node_list_format(hosts->names, kept) : strdup("");
	return hosts->list && !hosts->out_of_memory;
}

void hosts_free(struct hosts *hosts)
{
	free(hosts->names);
	free(hosts->list);
}

bool hosts_print_list(const char *list, bool whole, FILE *out)
{
	const char *comma = whole || strlen(list) <= SHORT_LIST ? NULL : memrchr(list, ',', SHORT_LIST);

	if (comma)
		fprintf(out, "%.*s,...", (int)(comma - list), list);
	else
		fputs(list, out);
	return comma;
}
