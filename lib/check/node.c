#include "check/node.h"

#include "policy/drain.h"
#include "report/metrics.h"
#include "store/drain_state_file.h"
#include "store/record_file.h"
#include "util/log.h"

/* Whatever Timeout= says, a job's start must fit in what srun waits for. */
#define LONGEST_TIMEOUT (10 * SECOND)

void duty_complain(const char *text)
{
	log_line(LOG_ERR, "%s", text);
}

int duty_open(struct duty *duty, const char *node, enum depth depth, check_inquirer *inquire, struct error *error)
{
	struct check_options options = {
		.depth = depth,
		.node = node,
		.state_folder = STATE_FOLDER,
		.remembers = true,
		.lock_folder = RUN_FOLDER,
		.longest_timeout = LONGEST_TIMEOUT,
		.inquire = inquire,
		.complain = duty_complain,
	};

	duty->record = (struct record){ 0 };
	return check_open(&duty->check, &options, error);
}

void duty_close(struct duty *duty)
{
	record_clear(&duty->record);
	check_close(&duty->check);
}

static bool is_barred(const struct check *check)
{
	struct drain_state drain_state;

	if (check->config.observe || !verdict_endangers_fabric(check->verdict))
		return false;
	drain_state_file_load(&drain_state);
	return drain_is_ours(&drain_state);
}

void duty_publish(struct duty *duty)
{
	struct error error;

	record_clear(&duty->record);
	check_record(&duty->check, &duty->record);
	duty->record.single_node_only = is_barred(&duty->check);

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

int duty_check(struct duty *duty, struct error *error)
{
	if (check_run(&duty->check, error) < 0)
		return -1;
	duty_publish(duty);
	publish_metrics(&duty->check);
	check_release(&duty->check);
	return 0;
}
