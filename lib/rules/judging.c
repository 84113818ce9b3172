#include "rules/judging.h"

static enum layer layer_of(const struct snapshot *snapshot, const struct adapter *adapter)
{
	if (!adapter || snapshot_has_infiniband(snapshot, adapter))
		return LAYER_INFINIBAND;
	if (adapter->role == ROLE_NO_PORTS)
		return LAYER_ETHERNET;
	return adapter->port_count ? snapshot->ports[adapter->first_port].layer : LAYER_UNREAD;
}

struct finding *judging_add(struct judging *judging, enum code code, const struct port *port,
			    const struct adapter *adapter, const char *subject, const char *format, ...)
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
		.adapter = port ? snapshot_adapter_of(judging->snapshot, port) : adapter,
		.port = port,
		.remote = port ? &judging_query(judging, port)->remote : NULL,
		.layer = port ? port->layer : layer_of(judging->snapshot, adapter),
	};
	text_copy(finding->subject, sizeof(finding->subject), subject);
	va_start(args, format);
	vsnprintf(finding->message, sizeof(finding->message), format, args);
	va_end(args);
	return finding;
}

struct finding *judging_rule(struct judging *judging, enum code code, const struct port *port, struct ruling ruling)
{
	if (ruling.severity == SEVERITY_OFF)
		return NULL;
	struct finding *finding = judging_port(judging, code, port, "%s", ruling.message);

	finding->severity = ruling.severity;
	return finding;
}

bool judging_is_off(const struct judging *judging, enum code code)
{
	return judging->config->codes[code].moved && judging->config->codes[code].to == SEVERITY_OFF;
}

const struct port_query *judging_query(const struct judging *judging, const struct port *port)
{
	return &judging->verdict->queries[port - judging->snapshot->ports];
}

struct finding *judging_find(const struct judging *judging, const struct port *port, enum code code)
{
	for_each_finding(finding, judging->verdict)
		if (finding->port == port && finding->code == code)
			return finding;
	return NULL;
}

struct finding *judging_worst_of(const struct judging *judging, const struct port *port)
{
	struct finding *worst = NULL;

	for_each_finding(finding, judging->verdict) {
		if (verdict_touches(finding, judging->snapshot, port) &&
		    (!worst || verdict_compare(finding, worst) < 0))
			worst = finding;
	}
	return worst;
}
