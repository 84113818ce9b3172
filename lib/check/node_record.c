/* The check's last stages: the node record, from which the plugin steers jobs, and the metrics. */
#include "check/stages.h"
#include "output/report.h"
#include "state/record_file.h"
#include "util/file.h"
#include "util/paths.h"

#define CUT_OFF_MEMORY (7 * DAY)
#define SAVE_PATIENCE (2 * SECOND)

static bool was_connected(const struct check *check)
{
	const struct history *history = &check->history;

	return check->config.expectation_count > 0 ||
	       (history->active_at && history->lifetime.now - history->active_at <= CUT_OFF_MEMORY);
}

static bool is_drained_by_us(struct check *check)
{
	const struct drain_memory *memory = history_of_node(&check->history, check->node);

	return memory && (memory->owner == OWNER_US || memory->owner == OWNER_ADMIN);
}

void node_record_make(struct check *check)
{
	struct record *record = &check->record;

	record_clear(record);

	/* Dated by the end of the probe, so that a step that waited for one can tell that it was this one. */
	record->taken = check->snapshot->taken;
	record->taken.uptime = check->probed_at;
	text_copy(record->node, sizeof(record->node), check->node);
	record->severity = check->verdict->severity;
	record->usable = verdict_has_working_port(check->verdict, check->snapshot);
	record->is_cut_off = record->severity == SEVERITY_FAIL && !record->usable && was_connected(check);
	record->single_node_only =
		!check->config.observe && verdict_endangers_fabric(check->verdict) && is_drained_by_us(check);
	reason_summarize_verdict(record->summary, check->verdict);
	node_variables_add(check);
}

bool node_record_take_later(struct check *check)
{
	struct record saved = { 0 };
	struct error ignored;
	bool is_later = record_file_load(&saved, &ignored) == 0 &&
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

void node_record_save(struct check *check)
{
	struct report report = check_report(check);
	struct error error;

	if (!check->options.saves_record || check->missed_lock || !save_unless_overtaken(check))
		return;
	if (check->config.metrics && metrics_save(&report, &check->history, check->config.metrics, &error) < 0)
		check->options.complain(error.text);
}
