#include "cli/pingpong/judge.h"

#include <inttypes.h>

#include "cli/common/allocated.h"

#define PARTITION_BITS 0x7fff /* the top bit is the kind of membership */

static struct job_finding mismatch(const struct job_node *node, const struct job_port *port)
{
	return (struct job_finding){
		.code = CODE_MISMATCH, .severity = code_table[CODE_MISMATCH].severity, .node = node, .port = port
	};
}

static void judge_layout(const struct testbed *testbed, const struct job_node *node, struct findings *findings)
{
	const struct job_node *model = testbed->model;

	if (node->port_count != model->port_count) {
		findings_add(findings, mismatch(node, NULL), "has %u port%s for jobs, expected %u like %s",
			     node->port_count, node->port_count == 1 ? "" : "s", model->port_count, model->name);
		return;
	}
	for (unsigned i = 0; i < node->port_count; i++) {
		const struct job_port *port = &node->ports[i], *usual = &model->ports[i];

		/* A subnet of its own is normal on routed RoCE, so it is named only if it reaches nobody. */
		bool out_of_place = port->rail != i || (port->summary.trial_count && !port->summary.reached);

		if (port->layer != usual->layer)
			findings_add(findings, mismatch(node, port), "is %s, expected %s like port %u of %s",
				     link_layer_names[port->layer], link_layer_names[usual->layer], i + 1,
				     model->name);
		else if (out_of_place && port->subnet[0] && usual->subnet[0] &&
			 strcmp(port->subnet, usual->subnet) != 0)
			findings_add(findings, mismatch(node, port), "is in subnet %s, expected %s like %s %s",
				     port->subnet, usual->subnet, model->name, usual->name);
	}
}

enum property {
	PROPERTY_RATE,
	PROPERTY_MTU,
	PROPERTY_PARTITION,
	PROPERTY_COUNT,
};

/* 0 if it is not known. */
static int64_t value_of(const struct job_port *port, enum property property)
{
	if (property == PROPERTY_RATE)
		return port->link_mbps;
	return property == PROPERTY_MTU ? port->mtu : port->pkey & PARTITION_BITS;
}

static struct phrase value_text(int64_t value, enum property property)
{
	if (property == PROPERTY_RATE)
		return link_gbps(value);
	return text_phrase(property == PROPERTY_MTU ? "%" PRId64 : "0x%04" PRIx64, value);
}

static void judge_property(const struct rail *rail, enum property property, int64_t *values,
			   struct findings *findings)
{
	static const char *const verbs[] = { "has a link of", "has an MTU of", "is in partition" };
	size_t count = 0;
	unsigned times;

	for (unsigned i = 0; i < rail->count; i++)
		if (value_of(rail->ports[i], property))
			values[count++] = value_of(rail->ports[i], property);
	int64_t usual = testbed_commonest(values, count, &times);

	for (unsigned i = 0; i < rail->count; i++) {
		int64_t value = value_of(rail->ports[i], property);

		if (value && value != usual)
			findings_add(findings, mismatch(NULL, rail->ports[i]),
				     "%s %s, expected %s like %u other port%s", verbs[property],
				     value_text(value, property).text, value_text(usual, property).text, times,
				     times == 1 ? "" : "s");
	}
}

void mismatch_judge(const struct testbed *testbed, struct findings *findings)
{
	int64_t *values = allocated(calloc(testbed->node_count + 1, sizeof(*values)));

	for (unsigned i = 0; testbed->model && i < testbed->node_count; i++)
		if (testbed->nodes[i].trouble.severity == SEVERITY_OFF)
			judge_layout(testbed, &testbed->nodes[i], findings);
	for (unsigned i = 0; i < testbed->rail_count; i++)
		for (enum property property = 0; property < PROPERTY_COUNT; property++)
			judge_property(&testbed->rails[i], property, values, findings);
	free(values);
}
