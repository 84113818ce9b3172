/* The check's last stages: the node record, from which the plugin steers jobs, and the metrics. */
#include "check/check.h"

#include "rules/rules.h"
#include "settings/settings.h"
#include "state/record_file.h"
#include "util/file.h"

#define SAVE_PATIENCE (2 * SECOND)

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

	if (settings_read_site("", variable_libraries(variables, false) | pinning, &site, &cause) == 0) {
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

	if (steer_node_avoids_any(&check->steering, check->snapshot) &&
	    tcp_find_devices(check->options.root, &tcp)) {
		node.tcp_devices = tcp.names;
		node.tcp_has_bridge = tcp.has_bridge;
	}
	steer_node_record(&node, &check->record);
	yield_to_site(check);
}

static bool is_drained_by_us(struct check *check)
{
	const struct drain_memory *memory = history_of_node(&check->history, check->node);

	return check->is_being_drained || (memory && (memory->owner == OWNER_US || memory->owner == OWNER_ADMIN));
}

static void make_record(struct check *check)
{
	struct record *record = &check->record;

	record_clear(record);

	/* It is dated at the end of the probe, so that a step that waited for that probe knows its result. */
	record->taken = check->snapshot->taken;
	record->taken.uptime = check->probed_at;
	text_copy(record->node, sizeof(record->node), check->node);
	record->severity = check->verdict->severity;
	record->usable = verdict_has_working_port(check->verdict, check->snapshot);
	record->is_cut_off = rules_lost_fabric(check->snapshot, &check->history, &check->config, check->verdict);
	record->single_node_only =
		!check->config.observe && verdict_endangers_fabric(check->verdict) && is_drained_by_us(check);
	reason_summarize_verdict(record->summary, check->verdict);
	add_variables(check);
}

bool node_record_take_later(struct check *check)
{
	struct record saved = { 0 };
	bool is_later = record_file_load(&saved, IGNORED) == 0 &&
			clock_between(&check->snapshot->taken, &saved.taken) >= 0 &&
			saved.taken.uptime > check->probed_at && saved.taken.uptime <= clock_uptime();

	record_clear(is_later ? &check->record : &saved);
	if (is_later)
		check->record = saved;
	check->is_overtaken = is_later && saved.severity != check->verdict->severity;
	return is_later;
}

/* Under a lock, or an older record could replace a later one, for which a strict step is waiting. */
static bool save_unless_overtaken(struct check *check)
{
	struct error error;
	int lock = file_open_private(RUN_FOLDER "/record.lock", &error);

	if (lock >= 0)
		file_lock(lock, clock_uptime() + SAVE_PATIENCE);
	bool is_latest = check->lock >= 0 || !node_record_take_later(check);

	if (is_latest && record_file_save(&check->record, &error) < 0)
		check->options.complain(error.text);
	file_close(lock);
	return is_latest;
}

struct check_result check_result(const struct check *check)
{
	return (struct check_result){ check->snapshot, check->verdict, &check->steering,
				      &check->record,  check->host,    check->has_bad_config };
}

void node_record_update(struct check *check)
{
	struct check_result checked = check_result(check);
	struct error error;

	steer_node_choose(check->snapshot, check->verdict, &check->config, &check->steering);
	make_record(check);
	if (!check->options.saves_record || check->missed_lock || !save_unless_overtaken(check))
		return;
	if (check->config.metrics && metrics_save(&checked, &check->history, check->config.metrics, &error) < 0)
		check->options.complain(error.text);
}
