#include "cli/pingpong/testbed.h"

#include "cli/common/allocated.h"

void testbed_init(struct testbed *testbed, const char **names, size_t count)
{
	*testbed = (struct testbed){ .nodes = allocated(calloc(count + 1, sizeof(*testbed->nodes))) };
	qsort(names, count, sizeof(*names), array_by_name);
	for (size_t i = 0; i < count; i++)
		if (i == 0 || strcmp(names[i], names[i - 1]) != 0)
			text_copy(testbed->nodes[testbed->node_count++].name, NODE_NAME_SIZE, names[i]);
}

void testbed_free(struct testbed *testbed)
{
	for (unsigned i = 0; i < testbed->node_count; i++)
		free(testbed->nodes[i].ports);
	free(testbed->nodes);
	free(testbed->ports);
	free(testbed->rails);
}

struct job_node *testbed_find(const struct testbed *testbed, const char *name)
{
	return bsearch(name, testbed->nodes, testbed->node_count, sizeof(*testbed->nodes), array_by_text);
}

void testbed_set_ports(struct job_node *node, unsigned count)
{
	free(node->ports);
	node->ports = count ? allocated(calloc(count, sizeof(*node->ports))) : NULL;
	node->port_count = count;
	for (unsigned i = 0; i < node->port_count; i++)
		node->ports[i].node = node;
}

bool testbed_is_usable(const struct job_port *port)
{
	return port->trouble.severity == SEVERITY_OFF && port->node->trouble.severity == SEVERITY_OFF;
}

int64_t testbed_top_mbps(const struct job_port *port)
{
	return port->bus.mbps && port->bus.mbps < port->link_mbps ? port->bus.mbps : port->link_mbps;
}

bool testbed_share_leaf(const struct job_port *port, const struct job_port *other)
{
	if (port->remote.port && other->remote.port && strcmp(port->remote.name, other->remote.name) != 0)
		return false;
	return strcmp(port->node->leaf, other->node->leaf) == 0;
}

bool testbed_is_past(enum code code)
{
	return code == CODE_FLAP || code == CODE_ERRORS;
}

void testbed_set_trouble(struct trouble *trouble, enum code code, enum severity severity, bool at_fault,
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

int64_t testbed_commonest(int64_t *values, size_t count, unsigned *times)
{
	int64_t commonest = 0;
	unsigned run = 0;

	*times = 0;
	qsort(values, count, sizeof(*values), array_by_int64);
	for (size_t i = 0; i < count; i++) {
		run = i > 0 && values[i] == values[i - 1] ? run + 1 : 1;
		if (run >= *times) {
			commonest = values[i];
			*times = run;
		}
	}
	return commonest;
}
