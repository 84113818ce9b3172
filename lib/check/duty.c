#include "check/duty.h"

#include <stdlib.h>

#include "policy/drain.h"
#include "report/metrics.h"
#include "slurm/cluster.h"
#include "store/conf_note.h"
#include "store/ledger_file.h"
#include "store/record_file.h"
#include "util/log.h"
#include "util/macros.h"

/* Whatever Timeout= says, a job's start must fit in what srun waits for. */
#define LONGEST_TIMEOUT (10 * SECOND)
#define LONGEST_SHARING (2 * SECOND)
#define SHARING_PAUSE 5

void duty_complain(const char *text)
{
	log_line(LOG_ERR, "%s", text);
}

void duty_open(struct duty *duty, const char *node, enum depth depth)
{
	struct check_options options = {
		.depth = depth,
		.node = node,
		.state_folder = STATE_FOLDER,
		.remembers = true,
		.lock_folder = RUN_FOLDER,
		.longest_timeout = LONGEST_TIMEOUT,
		.complain = duty_complain,
	};
	struct error error;

	duty->record = (struct record){ 0 };
	if (check_open(&duty->check, &options, &error) < 0)
		log_line(LOG_ERR, "only observing, as the config is bad: %s", error.text);
}

void duty_close(struct duty *duty)
{
	record_clear(&duty->record);
	check_close(&duty->check);
}

static bool is_barred(const struct check *check)
{
	struct ledger ledger;

	if (check->config.observe || !verdict_endangers_fabric(check->verdict))
		return false;
	ledger_file_load(&ledger);
	return drain_is_held(&ledger);
}

void duty_publish(struct duty *duty)
{
	struct error error;

	record_clear(&duty->record);
	check_record(&duty->check, &duty->record);
	duty->record.barred = is_barred(&duty->check);

	/* The probe that this check queued behind will publish, and knows more. */
	if (!duty->check.queued && record_file_save(&duty->record, &error) < 0)
		duty_complain(error.text);
}

static void publish_metrics(const struct check *check)
{
	struct report report = check_report(check);
	struct error error;

	if (check->config.metrics && !check->queued && metrics_save(&report, check->config.metrics, &error) < 0)
		duty_complain(error.text);
}

bool duty_share_probe(struct duty *duty)
{
	struct error ignored;
	int lock = file_open_private(RUN_FOLDER "/" PROBE_LOCK, &ignored);
	int64_t deadline = clock_uptime() + MIN(duty->check.config.timeout, LONGEST_SHARING);
	bool busy = lock >= 0 && file_lock(lock, 0) < 0, fresh = false;
	struct moment start = busy ? clock_moment() : (struct moment){ 0 };

	while (busy && !fresh && clock_uptime() < deadline) {
		clock_sleep(SHARING_PAUSE);
		busy = file_lock(lock, 0) < 0;
		bool known = record_file_load(&duty->record, &ignored) == 0;

		/* A probe that is stuck has said so, and will say no more. */
		busy &= !known || record_suits_strict(&duty->record);
		fresh = known && clock_between(&start, &duty->record.taken) >= 0;
	}
	file_close(lock);
	return fresh && record_suits_strict(&duty->record);
}

int duty_check(struct duty *duty, struct error *error)
{
	if (check_run(&duty->check, error) < 0)
		return -1;
	duty_publish(duty);
	publish_metrics(&duty->check);
	check_release(&duty->check);
	return 0;
}

void duty_connect(void)
{
	conf_note_save(getenv("SLURM_CONF"));
	cluster_connect();
}
