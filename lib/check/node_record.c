/* The check's last stages: the node record, from which the plugin steers jobs, and the metrics. */
#include "check/stages.h"

#include "policy/drain.h"
#include "probe/tcp.h"
#include "report/report.h"
#include "store/drain_state_file.h"
#include "store/record_file.h"
#include "store/settings.h"

/* A GID index of the site's goes into the record, so that a step need read no file to see that it fits. */
static void copy_gid_index(struct variables *variables, const struct settings *site, enum variable variable)
{
	const char *index = site->variables.values[variable];

	if (index && text_number(index, 0) >= 0)
		variable_set(variables, variable, index);
}

static void yield_to_site(struct check *check)
{
	struct variables *variables = &check->record.variables;
	unsigned pinning = check->record.roce_count > 0 ? 1U << LIBRARY_NCCL | 1U << LIBRARY_UCX : 0;
	struct settings site;
	struct error cause, error;

	if (settings_read(NULL, variable_libraries(variables, false) | pinning, &site, &cause) == 0) {
		steer_node_yield(&check->config, &site, variables);
		copy_gid_index(variables, &site, VAR_NCCL_GID_INDEX);
		copy_gid_index(variables, &site, VAR_UCX_GID_INDEX);
	} else {
		variable_clear_all(variables);
		error_set(&error, "jobs are not steered, as %s", cause.text);
		check->options.complain(error.text);
	}
	variable_clear_all(&site.variables);
}

static void add_variables(struct check *check)
{
	struct steer_node node = { check->snapshot, check->verdict, &check->config, &check->steering, NULL, false };
	struct tcp_devices tcp;

	if (steer_node_avoids_any(&check->steering, check->snapshot) && tcp_find_devices(&tcp)) {
		node.tcp_devices = tcp.names;
		node.tcp_has_bridge = tcp.has_bridge;
	}
	steer_node_record(&node, &check->record);
	yield_to_site(check);
}

void node_record_make(struct check *check)
{
	struct record *record = &check->record;

	/* Dated by the end of the probe, so that a step that waited for one can tell that it was this one. */
	record->taken = check->snapshot->taken;
	record->taken.uptime = check->unlocked_at ? check->unlocked_at : clock_uptime();
	text_copy(record->node, sizeof(record->node), check->node);
	record->severity = check->verdict->severity;
	record->usable = verdict_has_working_port(check->verdict, check->snapshot);
	if (record->severity > SEVERITY_NOTE)
		reason_summarize(record->summary, &check->verdict->findings[0]);
	add_variables(check);
}

static bool take_later_record(struct check *check)
{
	struct record saved = { 0 };
	struct error ignored;
	bool is_later = record_file_load(&saved, &ignored) == 0 &&
			clock_between(&check->record.taken, &saved.taken) > 0 &&
			saved.taken.uptime <= clock_uptime();

	record_clear(is_later ? &check->record : &saved);
	if (is_later)
		check->record = saved;
	return is_later;
}

void node_record_save(struct check *check)
{
	struct report report = check_report(check);
	struct drain_state state = { 0 };
	struct error error;

	if (!check->options.saves_record || check->missed_lock || (check->unlocked_at && take_later_record(check)))
		return;
	if (!check->config.observe && verdict_endangers_fabric(check->verdict))
		drain_state_file_read(check->node, &state);
	check->record.single_node_only = drain_is_ours(&state);
	if (record_file_save(&check->record, &error) < 0)
		check->options.complain(error.text);
	if (check->config.metrics && metrics_save(&report, check->config.metrics, &error) < 0)
		check->options.complain(error.text);
}
