#include "rules/judging.h"

#include <stdarg.h>
#include <stdio.h>

struct finding *judging_other(struct judging *judging, enum code code, const char *subject, const char *format, ...)
{
	struct verdict *verdict = judging->verdict;
	va_list args;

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
	va_start(args, format);
	vsnprintf(finding->message, sizeof(finding->message), format, args);
	va_end(args);
	return finding;
}

struct finding *judging_about_port(const struct judging *judging, const struct port *port, struct finding *finding)
{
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

struct finding *judging_about_adapter(const struct judging *judging, const struct adapter *adapter,
				      struct finding *finding)
{
	finding->adapter = adapter;
	if (adapter->role == ROLE_NO_PORTS)
		finding->layer = LAYER_ETHERNET;
	else if (!snapshot_has_infiniband(judging->snapshot, adapter))
		finding->layer =
			adapter->port_count ? judging->snapshot->ports[adapter->first_port].layer : LAYER_UNREAD;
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
