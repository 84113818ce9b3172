#include "check/result.h"

#include <inttypes.h>
#include <time.h>

#include "util/file.h"
#include "util/paths.h"

#define BYTES_A_MEGABIT 125000

static void declare(FILE *out, const char *name, const char *help)
{
	fprintf(out, "# HELP ib_check_%s %s\n# TYPE ib_check_%s gauge\n", name, help, name);
}

/* `labels` has each name followed by its value, and then NULL. The values are clean text, with no newline. */
static void sample(FILE *out, const char *name, const char *const labels[], int64_t value)
{
	fprintf(out, "ib_check_%s", name);
	for (size_t i = 0; labels[i]; i += 2) {
		fprintf(out, "%c%s=\"", i ? ',' : '{', labels[i]);
		for (const char *letter = labels[i + 1]; *letter; letter++) {
			if (*letter == '"' || *letter == '\\')
				fputc('\\', out);
			fputc(*letter, out);
		}
		fputc('"', out);
	}
	fprintf(out, "%s %" PRId64 "\n", labels[0] ? "}" : "", value);
}

#define LABELS(...) ((const char *const[]){ __VA_ARGS__, NULL })

static void print_node(const struct check_result *checked, FILE *out)
{
	declare(out, "info", "The node's name in Slurm, and the version of ib-check.");
	sample(out, "info", LABELS("node", checked->record->node, "version", IB_CHECK_VERSION), 1);
	declare(out, "last_run_timestamp_seconds", "When the node was last checked.");
	sample(out, "last_run_timestamp_seconds", LABELS(NULL), time(NULL));
	declare(out, "config_ok",
		"0 while a mistake in ib-check.conf keeps the node from being drained or resumed.");
	sample(out, "config_ok", LABELS(NULL), !checked->has_bad_config);
	declare(out, "verdict", "1 for the node's verdict, and 0 for the others.");
	for (enum severity each = SEVERITY_INFO; each <= SEVERITY_FAIL; each++)
		sample(out, "verdict", LABELS("verdict", code_verdict_name(each)),
		       checked->verdict->severity == each);
}

/* After a boot, or with the controller away, the node may not know. */
static void print_drain(const struct drain_memory *memory, FILE *out)
{
	declare(out, "drained", "Whether the node is in a drain that ib-check made.");
	if (memory && memory->owner != OWNER_UNKNOWN)
		sample(out, "drained", LABELS(NULL), memory->owner != OWNER_NONE);
	const struct episode *drain = memory ? episodes_drain(&memory->episodes) : NULL;

	declare(out, "drained_for",
		"The finding that the node's drain was made for, and who is to resume the node.");
	if (drain)
		sample(out, "drained_for",
		       LABELS("code", code_table[drain->finding.code].name, "port", drain->finding.subject,
			      "resume", drain->waits_for_admin ? "by-hand" : "by-itself"),
		       1);
}

/* One port can have several findings of a code, and a series that stands twice is an error to node_exporter. */
static void print_findings(const struct verdict *verdict, FILE *out)
{
	const struct finding *last = verdict->findings + verdict->finding_count;
	int64_t alike = 0;

	declare(out, "findings", "The findings of a code and a severity on a port.");
	for_each_finding(finding, verdict) {
		alike++;
		if (finding + 1 < last && verdict_compare(finding, finding + 1) == 0)
			continue;
		sample(out, "findings",
		       LABELS("code", code_table[finding->code].name, "severity",
			      code_severity_names[finding->severity], "port", finding->subject),
		       alike);
		alike = 0;
	}
}

static void print_ports(const struct check_result *checked, FILE *out)
{
	const struct snapshot *snapshot = checked->snapshot;

	declare(out, "port_info", "The port's link layer, and its adapter's board id and firmware.");
	for_each_port(port, snapshot) {
		const struct adapter *adapter = snapshot_adapter_of(snapshot, port);

		sample(out, "port_info",
		       LABELS("port", port->name, "link_layer", port->layer ? link_layer_names[port->layer] : "",
			      "board", adapter->board, "firmware", adapter->firmware),
		       1);
	}

	declare(out, "port_active", "Whether the port is ACTIVE.");
	for_each_port(port, snapshot)
		if (port->state != STATE_UNREAD)
			sample(out, "port_active", LABELS("port", port->name), port->state == STATE_ACTIVE);

	declare(out, "port_usable", "Whether the port is fit to carry a job's traffic.");
	for (unsigned i = 0; i < snapshot->port_count; i++)
		sample(out, "port_usable", LABELS("port", snapshot->ports[i].name),
		       checked->verdict->uses[i] == USE_GOOD);

	declare(out, "port_avoided", "Whether jobs are steered around the port.");
	for (unsigned i = 0; i < snapshot->port_count; i++)
		sample(out, "port_avoided", LABELS("port", snapshot->ports[i].name), checked->steering->avoid[i]);

	declare(out, "port_rate_bytes_per_second", "The rate of a link that is up.");
	for_each_port(port, snapshot)
		if (port->rate.mbps)
			sample(out, "port_rate_bytes_per_second", LABELS("port", port->name),
			       port->rate.mbps * BYTES_A_MEGABIT);

	/* Other link layers invent a width. */
	declare(out, "port_lanes", "The width of an InfiniBand link that is up.");
	for_each_port(port, snapshot)
		if (port->layer == LAYER_INFINIBAND && port->rate.lanes)
			sample(out, "port_lanes", LABELS("port", port->name), port->rate.lanes);
}

static void print_switches(const struct check_result *checked, FILE *out)
{
	declare(out, "port_switch_info", "The switch port that the port's cable was last seen to lead to.");
	for (unsigned i = 0; i < checked->snapshot->port_count; i++) {
		const struct remote_port *remote = &checked->verdict->queries[i].remote;
		struct phrase number = text_phrase("%u", remote->port);

		if (remote->port)
			sample(out, "port_switch_info",
			       LABELS("port", checked->snapshot->ports[i].name, "switch", remote->name,
				      "switch_port", number.text),
			       1);
	}
}

/* An event that a node without a disk took back from its note has only the port's name. */
static bool is_on(const struct logged_event *logged, const struct snapshot *snapshot, const struct port *port)
{
	if (!logged->adapter[0])
		return strcmp(logged->event.port, port->name) == 0;
	return event_log_is_on(logged, history_key(snapshot_adapter_of(snapshot, port)), port->number);
}

static void print_losses(const struct snapshot *snapshot, const struct event_log *log, const char *name,
			 bool counts_planned, FILE *out)
{
	for_each_port(port, snapshot) {
		int64_t losses = 0;

		for_each_logged(logged, log)
			if (logged->event.kind == EVENT_LOSS && is_on(logged, snapshot, port) &&
			    (counts_planned || logged->event.cause != CAUSE_MAINTENANCE))
				losses += logged->event.count;
		sample(out, name, LABELS("port", port->name), losses);
	}
}

int metrics_save(const struct check_result *checked, struct history *history, const char *path, struct error *error)
{
	char *text = NULL;
	size_t length;
	FILE *out = open_memstream(&text, &length);

	if (!out)
		return error_system(error, "write", path);
	print_node(checked, out);
	print_drain(history_of_node(history, checked->record->node), out);
	print_findings(checked->verdict, out);
	print_ports(checked, out);
	print_switches(checked, out);
	declare(out, "port_link_losses", "How often the port has lost its link in the past week.");
	print_losses(checked->snapshot, &history->log, "port_link_losses", true, out);
	declare(out, "port_unplanned_losses", "How many of those losses came outside a MAINT reservation.");
	print_losses(checked->snapshot, &history->log, "port_unplanned_losses", false, out);
	int result = fclose(out) == 0 ? file_update(path, text, length, false, error)
				      : error_system(error, "write", path);
	free(text);
	return result;
}
