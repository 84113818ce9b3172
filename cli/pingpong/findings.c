#include "cli/pingpong/judge.h"

#include <stdio.h>

#include "cli/common/allocated.h"
#include "cli/view/cluster_view.h"

void findings_add(struct findings *findings, struct job_finding finding, const char *format, ...)
{
	va_list args;

	if (finding.port)
		finding.node = finding.port->node;
	text_copy(finding.node_name, sizeof(finding.node_name), finding.node ? finding.node->name : "");
	text_copy(finding.port_name, sizeof(finding.port_name), finding.port ? finding.port->name : "");
	va_start(args, format);
	allocated(vasprintf(&finding.message, format, args) < 0 ? NULL : finding.message);
	va_end(args);
	*ARRAY_APPEND(findings->items, findings->count) = finding;
}

static int compare(const void *one, const void *other)
{
	const struct job_finding *a = one, *b = other;

	if (a->severity != b->severity)
		return (int)b->severity - (int)a->severity;
	int order = strverscmp(a->node_name, b->node_name);

	if (order == 0)
		order = strverscmp(a->port_name, b->port_name);
	return order ? order : strverscmp(a->message, b->message);
}

void findings_sort(struct findings *findings)
{
	ARRAY_SORT(findings->items, findings->count, compare);
	while (findings->count && findings->items[findings->count - 1].severity == SEVERITY_OFF)
		free(findings->items[--findings->count].message);
}

enum severity findings_worst(const struct findings *findings)
{
	enum severity worst = SEVERITY_INFO;

	for (size_t i = 0; i < findings->count; i++)
		worst = MAX(worst, findings->items[i].severity);
	return worst;
}

char *findings_nodes_at_fault(const struct findings *findings, enum severity least)
{
	struct hosts nodes = { 0 };

	for_each_in(finding, findings->items, findings->count)
		if (finding->at_fault && finding->severity >= least)
			hosts_add(&nodes, finding->node->name);
	hosts_finish(&nodes);
	free(nodes.names);
	return nodes.list;
}

void findings_free(struct findings *findings)
{
	for (size_t i = 0; i < findings->count; i++)
		free(findings->items[i].message);
	free(findings->items);
}

static struct phrase with_unit(double figure, const char *unit)
{
	return text_phrase("%.*f %s", figure < 99.95, figure, unit);
}

struct phrase findings_rate(int64_t bps)
{
	return bps < 1000000000 ? with_unit((double)bps / 1e6, "Mb/s") : with_unit((double)bps / 1e9, "Gb/s");
}

struct phrase findings_time(int64_t ns)
{
	return ns < 1000000 ? with_unit((double)ns / 1e3, "us") : with_unit((double)ns / 1e6, "ms");
}
