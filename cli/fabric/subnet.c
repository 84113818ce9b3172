#include "cli/fabric/subnet.h"

#include <ctype.h>

#include "cli/common/allocated.h"
#include "util/child.h"

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"
#define MOST_ADAPTERS 64 /* of one host */
#define GOLDEN_RATIO UINT64_C(0x9e3779b97f4a7c15)

struct subnet *subnet_new(void)
{
	return allocated(child_share(sizeof(struct subnet)));
}

void subnet_free(struct subnet *subnet)
{
	child_unshare(subnet, sizeof(*subnet));
}

static size_t bucket_of(uint64_t guid)
{
	return guid * GOLDEN_RATIO >> (64 - SUBNET_BUCKET_BITS);
}

struct subnet_node *subnet_add(struct subnet *subnet, struct node_info info, const struct subnet_port *reached_by)
{
	if (subnet->node_count == SUBNET_MAX_NODES || info.port_count >= SUBNET_MAX_PORTS - subnet->port_count) {
		error_set(&subnet->trouble, "the subnet is past the limit of %d nodes or %d ports",
			  SUBNET_MAX_NODES, SUBNET_MAX_PORTS);
		return NULL;
	}
	struct subnet_node *node = &subnet->nodes[subnet->node_count++],
			   **bucket = &subnet->buckets[bucket_of(info.guid)];

	*node = (struct subnet_node){
		.info = info,
		.ports = &subnet->ports[subnet->port_count],
		.reached_by = reached_by,
		.sibling = node,
		.next_in_bucket = *bucket,
	};
	*bucket = node;
	for (unsigned number = 0; number <= info.port_count; number++)
		subnet->ports[subnet->port_count++] = (struct subnet_port){ .node = node, .number = number };
	decode_name(NULL, info.guid, node->name);
	return node;
}

struct subnet_node *subnet_find(const struct subnet *subnet, uint64_t guid)
{
	struct subnet_node *node = subnet->buckets[bucket_of(guid)];

	while (node && node->info.guid != guid)
		node = node->next_in_bucket;
	return node;
}

/* Takes the first word if it looks like a name. Returns what follows it. */
static const char *take_name(const char *text, char name[LABEL_SIZE])
{
	size_t length = strcspn(text, " ");
	bool plain = isalnum((unsigned char)*text) && strspn(text, NAME_LETTERS) == length;

	text_format(name, LABEL_SIZE, "%.*s", plain ? (int)length : 0, text);
	return text + length + strspn(text + length, " ");
}

void subnet_describe(struct subnet_node *node, const uint8_t *description)
{
	memcpy(node->description, description, DESCRIPTION_SIZE);
	if (node->info.kind == NODE_ADAPTER && decode_is_aggregation_node(description))
		node->info.kind = NODE_OTHER;
	if (decode_name(description, node->info.guid, node->name) && node->info.kind == NODE_ADAPTER)
		take_name(take_name(node->name, node->host), node->device);
}

static int compare_hosts(const void *one, const void *other)
{
	return strcmp((*(struct subnet_node *const *)one)->host, (*(struct subnet_node *const *)other)->host);
}

void subnet_group_hosts(struct subnet *subnet)
{
	struct subnet_node **adapters = allocated(calloc(subnet->node_count + 1, sizeof(struct subnet_node *)));
	struct subnet_node *first = NULL;
	size_t count = 0;

	for_each_in(node, subnet->nodes, subnet->node_count)
		if (node->info.kind == NODE_ADAPTER)
			adapters[count++] = node;
	ARRAY_SORT(adapters, count, compare_hosts);
	for (size_t i = 0; i < count; i++) {
		struct subnet_node *node = adapters[i];

		if (first && node->host[0] && strcmp(node->host, first->host) == 0) {
			node->sibling = first->sibling;
			first->sibling = node;
		} else {
			first = node;
			subnet->host_count++;
		}
	}
	free(adapters);
}

bool subnet_names_its_host(const struct subnet_node *node)
{
	unsigned count = 1;

	for (const struct subnet_node *other = node->sibling; other != node; other = other->sibling)
		if (++count > MOST_ADAPTERS || strcmp(other->name, node->name) == 0)
			return false;
	return node->host[0] && !text_after(node->host, "localhost");
}

struct end_name subnet_name_end(const struct subnet_port *port)
{
	struct end_name end = { "?" };

	if (port)
		text_format(end.text, sizeof(end.text), "%s%s%u", port->node->name,
			    port->node->device[0] ? ":" : " port ", port->number);
	return end;
}

const struct subnet_port *subnet_port_of(const struct subnet_node *node, unsigned number)
{
	return node && number <= node->info.port_count ? &node->ports[number] : NULL;
}

const struct subnet_port *subnet_counterpart(const struct subnet *other, const struct subnet_port *port)
{
	return other && port ? subnet_port_of(subnet_find(other, port->node->info.guid), port->number) : NULL;
}

int64_t subnet_rise(const struct subnet *before, const struct subnet_port *port, enum counter counter)
{
	const struct subnet_port *old = subnet_counterpart(before, port);

	return old && old->has_counters && port->has_counters
		       ? link_rise(old->counters[counter], port->counters[counter])
		       : 0;
}

bool subnet_stands_for_link(const struct subnet_port *port)
{
	const struct subnet_port *peer = port->peer;
	bool is_switch = subnet_is_switch(port->node);

	if (!peer)
		return port->number > 0 && port->info.state > STATE_DOWN;
	return is_switch != subnet_is_switch(peer->node) ? is_switch : port < peer;
}
