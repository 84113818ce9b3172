#include "fixture.h"

#include <stdlib.h>
#include <string.h>

int node_setup(void **state)
{
	struct node *node = calloc(1, sizeof(*node));

	if (!node)
		return -1;
	node->snapshot.listed = true;
	node->snapshot.taken = (struct moment){ "boot", DAY };
	config_init(&node->config);
	*state = node;
	return 0;
}

int node_teardown(void **state)
{
	struct node *node = *state;

	config_free(&node->config);
	history_clear(&node->history);
	free(node);
	return 0;
}

struct rate rate_of(unsigned lanes, enum speed speed)
{
	static const int64_t lane_mbps[] = { 0, 2500, 5000, 10000, 10000, 14000, 25000, 50000, 100000, 200000 };

	return (struct rate){ lanes * lane_mbps[speed], lanes, speed };
}

struct port *node_add_port(struct node *node)
{
	struct snapshot *snapshot = &node->snapshot;
	struct adapter *adapter = &snapshot->adapters[snapshot->adapter_count - 1];
	struct port *port = &snapshot->ports[snapshot->port_count++];

	*port = (struct port){
		.adapter = snapshot->adapter_count - 1,
		.number = ++adapter->port_count,
		.layer = LAYER_INFINIBAND,
		.state = STATE_ACTIVE,
		.rate = rate_of(4, SPEED_NDR),
	};
	text_format(port->name, sizeof(port->name), "%s:%u", adapter->name, port->number);
	return port;
}

struct port *node_add(struct node *node)
{
	unsigned slot = node->snapshot.adapter_count++;
	struct adapter *adapter = &node->snapshot.adapters[slot];

	*adapter = (struct adapter){ .model = CONNECTX_7, .first_port = node->snapshot.port_count };
	text_format(adapter->name, sizeof(adapter->name), "mlx5_%u", slot);
	text_format(adapter->pci, sizeof(adapter->pci), "0000:%02x:00.0", slot + 1);
	text_format(adapter->guid, sizeof(adapter->guid), "0002:c903:0000:%04x", slot + 1);
	return node_add_port(node);
}

struct adapter *node_adapter(struct node *node, const struct port *port)
{
	return &node->snapshot.adapters[port->adapter];
}

void node_remove_last(struct node *node)
{
	node->snapshot.port_count -= node->snapshot.adapters[--node->snapshot.adapter_count].port_count;
}

void node_configure(struct node *node, const char *text)
{
	char *copy = strdup(text);
	struct error error;

	config_free(&node->config);
	int result = config_from_text(&node->config, copy, strlen(text), &error);
	free(copy);
	if (result < 0)
		fail_msg("%s", error.text);
}

const char *node_check(struct node *node, int64_t later)
{
	static char text[2 * NAME_SIZE];
	const struct finding *worst = &node->verdict.findings[0];

	node->snapshot.taken.uptime += later;
	rules_remember(&node->history, &node->snapshot, &node->config);
	rules_remember_queries(&node->history, &node->snapshot, node->queries, &node->config);
	rules_judge(&node->snapshot, node->queries, &node->history, &node->config, &node->verdict);
	steer_node_choose(&node->snapshot, &node->verdict, &node->config, &node->steering);
	text_copy(text, sizeof(text), code_verdict_name(node->verdict.severity));
	if (node->verdict.severity > SEVERITY_INFO)
		text_append(text, sizeof(text), " %s %s", code_table[worst->code].name,
			    worst->subject[0] ? worst->subject : "node");
	return text;
}

void node_reboot(struct node *node)
{
	static unsigned boots;

	text_format(node->snapshot.taken.boot, BOOT_ID_SIZE, "boot %u", ++boots);
	node->snapshot.taken.uptime = MINUTE;
	for (unsigned i = 0; i < node->snapshot.port_count; i++)
		memset(node->snapshot.ports[i].counters, 0, sizeof(node->snapshot.ports[i].counters));
}

static uint64_t dice;

void dice_seed(uint64_t seed)
{
	dice = seed;
}

unsigned dice_below(unsigned limit)
{
	dice = dice * 6364136223846793005U + 1442695040888963407U;
	return (unsigned)((dice >> 33) % limit);
}

bool dice_one_in(unsigned odds)
{
	return dice_below(odds) == 0;
}

void assert_has_at(const char *text, const char *part, const char *file, int line)
{
	if (!text || !strstr(text, part))
		fail_msg("%s:%d: \"%s\" lacks \"%s\"", file, line, text ? text : "(null)", part);
}
