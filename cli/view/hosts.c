#include "cli/view/cluster_view.h"

#include "cli/common/allocated.h"
#include "cli/view/wording.h"

#define SHORT_LIST 100

void hosts_add(struct hosts *hosts, const char *name)
{
	*ARRAY_APPEND(hosts->names, hosts->count) = name;
}

const char *hosts_finish(struct hosts *hosts)
{
	size_t kept = 0;

	ARRAY_SORT(hosts->names, hosts->count, array_by_name);
	for (size_t i = 0; i < hosts->count; i++)
		if (kept == 0 || strcmp(hosts->names[i], hosts->names[kept - 1]) != 0)
			hosts->names[kept++] = hosts->names[i];
	hosts->count = kept;
	hosts->list = kept ? node_list_format(hosts->names, kept) : allocated(strdup(""));
	return hosts->list;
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

struct host_group *host_groups_add(struct host_groups *groups, const char *name, const char *node)
{
	struct host_group *group = groups->items ? &groups->items[groups->count - 1] : NULL;

	if (!group || strcmp(group->name, name) != 0)
		group = ARRAY_APPEND(groups->items, groups->count);
	text_copy(group->name, sizeof(group->name), name);
	hosts_add(&group->nodes, node);
	return group;
}

void host_groups_finish(struct host_groups *groups)
{
	struct host_groups parts = *groups;

	*groups = (struct host_groups){ 0 };
	ARRAY_SORT(parts.items, parts.count, array_by_text);
	for_each_in(part, parts.items, parts.count) {
		for_each_in(node, part->nodes.names, part->nodes.count) {
			struct host_group *group = host_groups_add(groups, part->name, *node);

			group->count = MAX(group->count, part->count);
			group->total = MAX(group->total, part->total);
			group->latest = MAX(group->latest, part->latest);
		}
	}
	host_groups_free(&parts);
	for_each_in(each, groups->items, groups->count)
		hosts_finish(&each->nodes);
}

void host_groups_free(struct host_groups *groups)
{
	for_each_in(group, groups->items, groups->count)
		hosts_free(&group->nodes);
	free(groups->items);
}
