#include "slurm/node_set.h"

#include <slurm/slurm.h>

#include "config/hostlist.h"

/* Destroys the hostlist. It is a pointer to void, as its type differs between Slurm's releases. */
static char *text_of(void *hosts)
{
	size_t size = ((size_t)slurm_hostlist_count(hosts) + 1) * (NODE_NAME_SIZE + 1);
	char *text = calloc(1, size);

	slurm_hostlist_uniq(hosts);
	if (text)
		slurm_hostlist_ranged_string(hosts, size, text);
	slurm_hostlist_destroy(hosts);
	return text;
}

bool node_set_has(const char *set, const char *node)
{
	void *hosts = slurm_hostlist_create(set);
	bool has = slurm_hostlist_find(hosts, node) >= 0;

	slurm_hostlist_destroy(hosts);
	return has;
}

bool node_set_is_within(const char *set, const char *other)
{
	char *rest = node_set_without(set, other);
	bool is_within = rest && !rest[0];

	free(rest);
	return is_within;
}

char *node_set_join(const char *set, const char *other)
{
	void *hosts = slurm_hostlist_create(set);

	slurm_hostlist_push(hosts, other);
	return text_of(hosts);
}

char *node_set_without(const char *set, const char *other)
{
	void *hosts = slurm_hostlist_create(set), *unwanted = slurm_hostlist_create(other);
	void *rest = slurm_hostlist_create(NULL);

	for (char *host; (host = slurm_hostlist_shift(hosts)); free(host))
		if (slurm_hostlist_find(unwanted, host) < 0)
			slurm_hostlist_push_host(rest, host);
	slurm_hostlist_destroy(hosts);
	slurm_hostlist_destroy(unwanted);
	return text_of(rest);
}

char *node_set_select(const struct node_table *table, bool (*is_wanted)(const struct slurm_node *node))
{
	void *hosts = slurm_hostlist_create(NULL);

	for_each_node(node, table)
		if (is_wanted(node))
			slurm_hostlist_push_host(hosts, node->name);
	return text_of(hosts);
}

void node_set_add_matching(char **set, const char *candidates, const char *list)
{
	void *hosts = slurm_hostlist_create(candidates);

	for (char *host; (host = slurm_hostlist_shift(hosts)); free(host)) {
		char *earlier = *set;

		if (hostlist_has(list, host)) {
			*set = node_set_join(earlier, host);
			free(earlier);
		}
	}
	slurm_hostlist_destroy(hosts);
}
