#include "pingpong/roster.h"

#include <stdlib.h>
#include <string.h>

static int compare_names(const void *one, const void *other)
{
	return strverscmp(*(const char *const *)one, *(const char *const *)other);
}

int roster_init(struct roster *roster, const char **names, size_t count)
{
	*roster = (struct roster){ .nodes = calloc(count + 1, sizeof(*roster->nodes)) };
	if (!roster->nodes)
		return -1;
	qsort(names, count, sizeof(*names), compare_names);
	for (size_t i = 0; i < count; i++)
		if (i == 0 || strcmp(names[i], names[i - 1]) != 0)
			text_copy(roster->nodes[roster->node_count++].name, NODE_NAME_SIZE, names[i]);
	return 0;
}

void roster_free(struct roster *roster)
{
	for (unsigned i = 0; i < roster->node_count; i++)
		free(roster->nodes[i].ports);
	free(roster->nodes);
	free(roster->ports);
	free(roster->rails);
}

static int compare_with_node(const void *name, const void *node)
{
	return strverscmp(name, ((const struct job_node *)node)->name);
}

struct job_node *roster_find(const struct roster *roster, const char *name)
{
	return bsearch(name, roster->nodes, roster->node_count, sizeof(*roster->nodes), compare_with_node);
}

int roster_set_ports(struct job_node *node, unsigned count)
{
	free(node->ports);
	node->ports = count ? calloc(count, sizeof(*node->ports)) : NULL;
	node->port_count = node->ports ? count : 0;
	for (unsigned i = 0; i < node->port_count; i++)
		node->ports[i].node = node;
	return node->port_count == count ? 0 : -1;
}

bool roster_is_usable(const struct job_port *port)
{
	return port->trouble.severity == SEVERITY_OFF && port->node->trouble.severity == SEVERITY_OFF;
}

bool roster_share_leaf(const struct job_port *port, const struct job_port *other)
{
	return strcmp(port->node->leaf, other->node->leaf) == 0;
}

void roster_set_trouble(struct trouble *trouble, enum code code, enum severity severity, bool at_fault,
			const char *format, ...)
{
	va_list args;

	if (trouble->severity != SEVERITY_OFF)
		return;
	*trouble = (struct trouble){ .code = code, .severity = severity, .at_fault = at_fault };
	va_start(args, format);
	text_format_clean(trouble->message, sizeof(trouble->message), format, args);
	va_end(args);
}

static int compare_values(const void *one, const void *other)
{
	uint64_t a = *(const uint64_t *)one, b = *(const uint64_t *)other;

	return (a > b) - (a < b);
}

uint64_t roster_commonest(uint64_t *values, size_t count, unsigned *times)
{
	uint64_t commonest = 0;
	unsigned run = 0;

	*times = 0;
	qsort(values, count, sizeof(*values), compare_values);
	for (size_t i = 0; i < count; i++) {
		run = i > 0 && values[i] == values[i - 1] ? run + 1 : 1;
		if (run >= *times) {
			commonest = values[i];
			*times = run;
		}
	}
	return commonest;
}
