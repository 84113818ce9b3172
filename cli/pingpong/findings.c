#include "cli/pingpong/findings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/view/node_list.h"
#include "util/array.h"
#include "util/macros.h"

void findings_add(struct findings *findings, struct job_finding finding, const char *format, ...)
{
	va_list args;

	if (finding.port)
		finding.node = finding.port->node;
	va_start(args, format);
	if (vasprintf(&finding.message, format, args) < 0)
		finding.message = NULL;
	va_end(args);
	struct job_finding *added = finding.message ? ARRAY_ADD(findings->items, findings->count) : NULL;

	findings->out_of_memory |= !added;
	if (added)
		*added = finding;
	else
		free(finding.message);
}

static int compare(const void *one, const void *other)
{
	const struct job_finding *a = one, *b = other;

	if (a->severity != b->severity)
		return (int)b->severity - (int)a->severity;
	int order = strverscmp(a->node ? a->node->name : "", b->node ? b->node->name : "");

	if (order == 0)
		order = strverscmp(a->port ? a->port->name : "", b->port ? b->port->name : "");
	return order ? order : strverscmp(a->message, b->message);
}

void findings_sort(struct findings *findings)
{
	if (findings->count)
		qsort(findings->items, findings->count, sizeof(*findings->items), compare);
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
	const char **names = calloc(findings->count + 1, sizeof(*names));
	size_t count = 0;

	if (!names)
		return NULL;
	for (size_t i = 0; i < findings->count; i++) {
		const struct job_finding *finding = &findings->items[i];
		bool wanted = finding->at_fault && finding->severity >= least;

		for (size_t k = count; wanted && k-- > 0;)
			wanted = names[k] != finding->node->name;
		if (wanted)
			names[count++] = finding->node->name;
	}
	char *list = node_list_format(names, count);

	free(names);
	return list;
}

void findings_summarize(const struct job_finding *finding, char summary[SUMMARY_SIZE])
{
	const struct job_port *port = finding->port;

	reason_summarize_parts(summary, finding->code, port ? port->name : "", finding->message,
			       port ? &port->remote : NULL);
}

void findings_free(struct findings *findings)
{
	for (size_t i = 0; i < findings->count; i++)
		free(findings->items[i].message);
	free(findings->items);
}

static struct phrase with_unit(double figure, const char *unit)
{
	struct phrase phrase;

	text_format(phrase.text, sizeof(phrase.text), "%.*f %s", figure < 99.95, figure, unit);
	return phrase;
}

struct phrase findings_rate(int64_t bps)
{
	return bps < 1000000000 ? with_unit((double)bps / 1e6, "Mb/s") : with_unit((double)bps / 1e9, "Gb/s");
}

struct phrase findings_time(int64_t ns)
{
	return ns < 1000000 ? with_unit((double)ns / 1e3, "us") : with_unit((double)ns / 1e6, "ms");
}
