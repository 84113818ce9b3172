#include "model/verdict.h"

const char *verdict_subject(const char *subject)
{
	return subject[0] ? subject : "node";
}

int verdict_compare(const void *one, const void *other)
{
	const struct finding *a = one, *b = other;

	if (a->severity != b->severity)
		return (int)b->severity - (int)a->severity;
	if (a->code != b->code)
		return (int)a->code - (int)b->code;
	if (!a->subject[0] != !b->subject[0])
		return a->subject[0] ? -1 : 1;
	return strverscmp(a->subject, b->subject);
}

bool verdict_touches(const struct finding *finding, const struct snapshot *snapshot, const struct port *port)
{
	return finding->port ? finding->port == port : finding->adapter == snapshot_adapter_of(snapshot, port);
}

bool verdict_has(const struct verdict *verdict, enum code code, enum severity severity)
{
	for_each_finding(finding, verdict)
		if (finding->code == code && finding->severity >= severity)
			return true;
	return false;
}

bool verdict_has_usable_port(const struct verdict *verdict, const struct snapshot *snapshot)
{
	for (unsigned i = 0; i < snapshot->port_count; i++)
		if (verdict->uses[i] == USE_GOOD)
			return true;
	return false;
}

static bool fails_now(const struct verdict *verdict, const struct snapshot *snapshot, const struct port *port)
{
	for_each_finding(finding, verdict)
		if (finding->severity == SEVERITY_FAIL && finding->code != CODE_FLAP &&
		    finding->code != CODE_ERRORS && verdict_touches(finding, snapshot, port))
			return true;
	return false;
}

bool verdict_has_working_port(const struct verdict *verdict, const struct snapshot *snapshot)
{
	for (unsigned i = 0; i < snapshot->port_count; i++)
		if (verdict->uses[i] == USE_GOOD ||
		    (verdict->uses[i] == USE_FAILING && !fails_now(verdict, snapshot, &snapshot->ports[i])))
			return true;
	return false;
}

bool verdict_endangers_fabric(const struct verdict *verdict)
{
	for_each_finding(finding, verdict)
		if (finding->code == CODE_NARROW && finding->severity == SEVERITY_FAIL &&
		    link_endangers_fabric(finding->port->rate))
			return true;
	return false;
}
