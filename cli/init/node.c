/* Reads from one node's `check --json` which ports it ought to have, and writes the lines that expect them. */
#include "cli/init/init.h"

#include <ctype.h>
#include <strings.h>

#include "cli/common/allocated.h"
#include "cli/explain/advice.h"
#include "cli/view/wording.h"
#include "probe/values.h"

#define MOST_GBPS 1000000

static const char *text_of(struct json_object *object, const char *key)
{
	struct json_object *value = json_object_object_get(object, key);

	return value ? json_object_get_string(value) : "";
}

static bool says(struct json_object *object, const char *key, const char *text)
{
	return strcmp(text_of(object, key), text) == 0;
}

static struct init_port describe_port(struct json_object *item)
{
	static const char *const keys[TRAIT_COUNT] = { "name",	"board", "firmware", "mtu",
						       "ipoib", "pkeys", "subnet" };
	double gbps = json_object_get_double(json_object_object_get(item, "rate"));
	struct init_port port = { .mbps_now = gbps > 0 && gbps <= MOST_GBPS ? (int64_t)(gbps * 10) * 100 : 0 };

	port.mbps = port.mbps_now;
	text_clean(port.name, sizeof(port.name), text_of(item, "name"));
	text_clean(port.model, sizeof(port.model), text_of(item, "model"));
	for (int trait = 0; trait < TRAIT_COUNT; trait++)
		text_clean(port.traits[trait], LABEL_SIZE, text_of(item, keys[trait]));
	if (port.traits[TRAIT_IPOIB][0] && !says(item, "ipoib", "up"))
		text_copy(port.traits[TRAIT_IPOIB], LABEL_SIZE, "not up");
	if (!says(item, "state", "ACTIVE"))
		port.traits[TRAIT_SUBNET][0] = '\0';
	port.layer = values_layer(text_of(item, "link_layer"));
	return port;
}

/* Returns whether the lines are to expect the port. */
static bool read_judged_port(const struct init_node *node, struct json_object *record, struct json_object *item,
			     struct init_port *port)
{
	struct json_object *findings = json_object_object_get(record, "findings");
	bool fails = false, is_phantom = false;

	for (size_t i = 0; i < json_object_array_length(findings); i++) {
		struct json_object *finding = json_object_array_get_idx(findings, i);
		int code = code_find(text_of(finding, "code"));

		if (!says(finding, "port", text_of(item, "name")))
			continue;
		fails |= says(finding, "severity", "fail");
		is_phantom |= code == CODE_PHANTOM;
		port->is_faulty |= !says(finding, "severity", "note") &&
				   (code == CODE_NARROW || code == CODE_DOWN || code == CODE_INIT ||
				    code == CODE_SLOW || code == CODE_DEGRADED);
	}
	port->is_usable = !fails && !is_phantom &&
			  (says(item, "use", "good") || says(item, "use", "harmful") || says(item, "state", ""));
	port->mbps = port->is_faulty ? 0 : port->mbps;
	if (says(item, "excluded", "true") || says(item, "needs_name", "true")) {
		port->part = says(item, "excluded", "true") ? PART_STORAGE : PART_NAMED;
		return advice_is_plain(port->name);
	}
	if (node->is_unchecked && (!port->mbps_now || says(item, "state", ""))) {
		port->layer = LAYER_UNREAD;
		port->mbps = 0;
		return !says(item, "state", "DOWN");
	}

	/* A port that is down and only warns may never have had a cable. */
	if (!fails && says(item, "state", "DOWN"))
		return false;
	return port->is_faulty || says(item, "use", "good") ||
	       (says(item, "use", "failing") && says(record, "verdict", "fail"));
}

static void read_port(struct init_node *node, struct json_object *record, struct json_object *item)
{
	struct init_port port = describe_port(item);
	bool is_kept = says(item, "state", "ACTIVE");

	if (says(item, "role", "excluded"))
		port.part = PART_EXCLUDED;
	else if (says(item, "role", "iwarp"))
		port.part = PART_IWARP;
	else
		is_kept = says(item, "role", "judged") && read_judged_port(node, record, item, &port);
	if (is_kept)
		node->ports[node->port_count++] = port;
}

static void read_finding(struct init_node *node, struct json_object *finding)
{
	int code = code_find(text_of(finding, "code"));
	char name[LABEL_SIZE];

	if (says(finding, "severity", "note"))
		return;
	text_clean(name, sizeof(name), text_of(finding, "code"));
	wording_add_once(node->codes, sizeof(node->codes), name);
	node->is_unchecked |= code == CODE_HUNG;
	if (code == CODE_ABSENT)
		node->ports[node->port_count++] = (struct init_port){ .is_faulty = true };
}

/*
 * What a port that does not work would run at: the rate of the working ports of cards like its own, if they agree.
 * One that works at a lower rate may be meant to, and only the node's peers can show that it is not.
 */
static int64_t sibling_mbps(const struct init_node *node, const struct init_port *port)
{
	int64_t mbps = 0;

	for_each_in(other, node->ports, node->port_count) {
		if (!init_port_works(other) || other->part != PART_COUNTED || !init_same_card(port, other))
			continue;
		if (other->is_faulty || (mbps && mbps != other->mbps))
			return 0;
		mbps = other->mbps;
	}
	return mbps;
}

/* Ethernet beside InfiniBand is mostly for storage or management. It is the rails only where it carries more. */
static void find_rails(struct init_node *node)
{
	int64_t total[LAYER_OTHER + 1] = { 0 };
	unsigned rails[LAYER_OTHER + 1] = { 0 };

	for_each_in(port, node->ports, node->port_count) {
		if (port->part != PART_COUNTED)
			continue;
		port->mbps = init_port_works(port) ? port->mbps : sibling_mbps(node, port);
		total[port->layer] += port->mbps || port->layer != LAYER_INFINIBAND ? port->mbps : INT32_MAX;
	}
	for_each_in(port, node->ports, node->port_count) {
		if (port->part == PART_COUNTED && port->layer == LAYER_ETHERNET && total[LAYER_INFINIBAND] > 0 &&
		    total[LAYER_INFINIBAND] >= total[LAYER_ETHERNET])
			port->part = PART_ETHERNET;
		if (port->part == PART_COUNTED)
			text_format(port->traits[TRAIT_PLACE], LABEL_SIZE, "%u %u", port->layer,
				    rails[port->layer]++);
		node->expected += port->part <= PART_STORAGE;
	}
}

/* 0 if the ports share a line. */
static int compare_lines(const void *one, const void *other)
{
	const struct init_port *a = one, *b = other;

	if (a->part != b->part)
		return (int)a->part - (int)b->part;
	if (a->part != PART_COUNTED)
		return strverscmp(a->name, b->name);
	return a->mbps != b->mbps ? COMPARE(b->mbps, a->mbps) : (int)b->layer - (int)a->layer;
}

static int compare_ports(const void *one, const void *other)
{
	int order = compare_lines(one, other);

	return order ? order
		     : strverscmp(((const struct init_port *)one)->name, ((const struct init_port *)other)->name);
}

static void write_line(struct init_node *node, const struct init_port *port, size_t count, bool names_layer,
		       FILE *out)
{
	bool has_layer = port->layer == LAYER_INFINIBAND || port->layer == LAYER_ETHERNET;

	text_append(node->summary, sizeof(node->summary), "%s%zu %s port%s%s at %s",
		    node->summary[0] ? " and " : "", count, has_layer ? link_layer_names[port->layer] : "RDMA",
		    count == 1 ? "" : "s", port->part == PART_STORAGE ? " (not for MPI)" : "",
		    port->mbps ? link_gbps(port->mbps).text : "a rate that a fault hides");
	if (port->part == PART_COUNTED)
		fprintf(out, "Ports=%zu", count);
	else
		fprintf(out, "Ports=%s", port->name);
	if (port->mbps)
		fprintf(out, " Rate=%g", (double)port->mbps / 1000);
	if (port->part == PART_STORAGE)
		fprintf(out, " Exclude=%s", port->name);
	else if (has_layer && names_layer)
		fprintf(out, " LinkLayer=%s", link_layer_names[port->layer]);
	fputc('\n', out);
}

static void write_lines(struct init_node *node)
{
	bool names_layers = true;
	size_t size;
	FILE *out = allocated(open_memstream(&node->lines, &size));

	/* LinkLayer= would steer jobs around a layer that it cannot name, such as EFA's. */
	for_each_in(port, node->ports, node->expected)
		names_layers &= port->layer != LAYER_OTHER;
	if (!node->is_unchecked)
		for_each_run(at, count, node->ports, node->expected, compare_lines)
			write_line(node, &node->ports[at], count, names_layers, out);
	if (!node->summary[0])
		text_copy(node->summary, sizeof(node->summary),
			  node->is_unchecked ? "ports that could not be checked" : "no RDMA port in use");
	allocated_close(out, &node->lines);
}

/* The name goes into NodeName=, so it must be one node's and nothing more. */
static bool read_name(struct init_node *node, const char *name)
{
	char *family = node->family;

	if (!name[0] || strcasecmp(name, "ALL") == 0 || strcasecmp(name, "DEFAULT") == 0 ||
	    !text_copy(node->name, sizeof(node->name), name))
		return false;
	for (const unsigned char *letter = (const unsigned char *)name; *letter; letter++) {
		if (!isalnum(*letter) && !strchr("._-", *letter))
			return false;
		if (!isdigit(*letter))
			*family++ = (char)tolower(*letter);
	}
	return true;
}

struct init_node *init_node_read(struct json_object *record)
{
	struct json_object *ports = json_object_object_get(record, "ports");
	struct json_object *findings = json_object_object_get(record, "findings");

	if (!json_object_is_type(ports, json_type_array) || !json_object_is_type(findings, json_type_array))
		return NULL;
	size_t port_count = json_object_array_length(ports), finding_count = json_object_array_length(findings);
	struct init_node *node = allocated(calloc(1, sizeof(*node)));

	if (port_count > MAX_PORTS || finding_count > MAX_FINDINGS || !read_name(node, text_of(record, "node"))) {
		free(node);
		return NULL;
	}
	node->ports = allocated(calloc(port_count + finding_count + 1, sizeof(*node->ports)));
	text_clean(node->verdict, sizeof(node->verdict), text_of(record, "verdict"));
	node->is_unchecked = says(record, "verdict", "unknown");
	for (size_t i = 0; i < finding_count; i++)
		read_finding(node, json_object_array_get_idx(findings, i));
	for (size_t i = 0; i < port_count; i++)
		read_port(node, record, json_object_array_get_idx(ports, i));
	find_rails(node);
	qsort(node->ports, node->port_count, sizeof(*node->ports), compare_ports);
	write_lines(node);
	return node;
}

void init_node_free(struct init_node *node)
{
	free(node->ports);
	free(node->lines);
	free(node);
}

bool init_same_card(const struct init_port *one, const struct init_port *other)
{
	return one->layer == other->layer && strcmp(one->model, other->model) == 0 &&
	       strcmp(one->traits[TRAIT_BOARD], other->traits[TRAIT_BOARD]) == 0;
}
