#include "rules/judging.h"

#include <stdarg.h>
#include <stdio.h>

__attribute__((format(printf, 4, 0))) static struct finding *
add(struct judging *judging, enum code code, const char *subject, const char *format, va_list args)
{
	struct verdict *verdict = judging->verdict;

	/* With thousands of findings, one more in the last one's place changes no verdict. */
	if (verdict->finding_count < MAX_FINDINGS)
		verdict->finding_count++;
	struct finding *finding = &verdict->findings[verdict->finding_count - 1];
	*finding = (struct finding){
		.code = code,
		.severity = code_table[code].severity,
		.fixed = code_table[code].severity == SEVERITY_UNKNOWN,
		.layer = LAYER_INFINIBAND,
	};
	text_copy(finding->subject, sizeof(finding->subject), subject);
	vsnprintf(finding->message, sizeof(finding->message), format, args);
	return finding;
}

struct finding *judging_port(struct judging *judging, enum code code, const struct port *port, const char *format,
			     ...)
{
	va_list args;

	va_start(args, format);
	struct finding *finding = add(judging, code, port->name, format, args);
	va_end(args);
	finding->port = port;
	finding->remote = &judging_query(judging, port)->remote;
	finding->adapter = snapshot_adapter_of(judging->snapshot, port);
	finding->layer = port->layer;
	return finding;
}

struct finding *judging_rule(struct judging *judging, enum code code, const struct port *port,
			     enum severity severity, const char *message)
{
	if (severity == SEVERITY_OFF)
		return NULL;
	struct finding *finding = judging_port(judging, code, port, "%s", message);
	finding->severity = severity;
	return finding;
}

struct finding *judging_adapter(struct judging *judging, enum code code, const struct adapter *adapter,
				const char *format, ...)
{
	va_list args;

	va_start(args, format);
	struct finding *finding = add(judging, code, adapter->name, format, args);
	va_end(args);
	finding->adapter = adapter;
	if (!snapshot_has_infiniband(judging->snapshot, adapter))
		finding->layer =
			adapter->port_count ? judging->snapshot->ports[adapter->first_port].layer : LAYER_UNREAD;
	return finding;
}

struct finding *judging_other(struct judging *judging, enum code code, const char *subject, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	struct finding *finding = add(judging, code, subject, format, args);
	va_end(args);
	return finding;
}

const struct port_query *judging_query(const struct judging *judging, const struct port *port)
{
	return &judging->verdict->queries[port - judging->snapshot->ports];
}

struct finding *judging_worst_of(const struct judging *judging, const struct port *port)
{
	struct finding *worst = NULL;

	for (unsigned i = 0; i < judging->verdict->finding_count; i++) {
		struct finding *finding = &judging->verdict->findings[i];

		if (verdict_touches(finding, judging->snapshot, port) &&
		    (!worst || verdict_compare(finding, worst) < 0))
			worst = finding;
	}
	return worst;
}
