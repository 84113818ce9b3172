#include "check/check.h"

#include <unistd.h>

#include "rules/rules.h"
#include "util/child.h"
#include "util/log.h"
#include "util/paths.h"

/* Whatever Timeout= says, a job's start must fit in what srun waits for. */
#define LONGEST_SLURM_TIMEOUT (10 * SECOND)

int check_open(struct check *check, const struct check_options *options, struct error *error)
{
	char host[NODE_NAME_SIZE] = "";

	*check = (struct check){ .options = *options, .lock = -1, .history_lock = -1 };
	if (gethostname(host, sizeof(host) - 1) == 0)
		host[strcspn(host, ".")] = '\0';
	text_clean(check->node, sizeof(check->node), options->node ? options->node : host);
	text_clean(check->host, sizeof(check->host), options->root ? check->node : host);
	int result = config_file_read(&check->config_file, options->config, error);

	if (config_for_node(&check->config_file, check->node, &check->config, result < 0 ? IGNORED : error) < 0)
		result = -1;
	check->has_bad_config = result < 0;
	check->config.observe |= result < 0;
	return result;
}

void check_open_for_slurm(struct check *check, const char *node, enum depth depth)
{
	struct check_options options = {
		.depth = depth,
		.node = node,
		.state_folder = STATE_FOLDER,
		.lock_folder = RUN_FOLDER,
		.saves_history = true,
		.saves_record = true,
		.complain = log_failure,
	};
	struct error error;

	if (check_open(check, &options, &error) < 0)
		log_line(LOG_ERR, "only observing, as the config is bad: %s", error.text);
	check->config.timeout = MIN(check->config.timeout, LONGEST_SLURM_TIMEOUT);
}

static void drop_last_run(struct check *check)
{
	child_unshare((void *)check->snapshot, sizeof(*check->snapshot));
	child_unshare(check->queries, MAX_PORTS * sizeof(*check->queries));
	check->queries = NULL;
	history_clear(&check->history);
	record_clear(&check->record);
	free(check->verdict);
	check->is_overtaken = false;
	check->probe = 0;
}

void check_close(struct check *check)
{
	drop_last_run(check);
	config_free(&check->config);
	config_file_free(&check->config_file);
}

static void probe(struct check *check, struct snapshot *snapshot, enum probe_lock lock, int64_t deadline)
{
	struct probe_request request = {
		.root = check->options.root,
		.config = &check->config,
		.history = &check->history,
		.trusts_providers = check->options.depth >= DEPTH_STEP && check->options.depth <= DEPTH_JOB,
		.reads_traffic = check->options.reads_traffic,
		.is_thorough = check->options.depth != DEPTH_STEP && check->options.depth != DEPTH_JOB,
		.reads_details = check->options.reads_details,
		.deadline = deadline,
		.lock = check->lock,
	};

	if (lock == LOCK_TAKEN)
		check->probe = (check->options.probe ? check->options.probe : probe_run)(&request, snapshot);
	else
		probe_skip(snapshot, lock == LOCK_STUCK);
	if (request.is_thorough || (lock != LOCK_BUSY && kernel_log_is_due(&check->history, snapshot)))
		kernel_log_read(request.root, &check->history, snapshot);
}

int check_run(struct check *check, struct error *error)
{
	int64_t deadline = clock_uptime() + check->config.timeout;
	struct snapshot *snapshot = child_share(sizeof(*snapshot));

	drop_last_run(check);
	check->snapshot = snapshot;
	check->verdict = malloc(sizeof(*check->verdict));
	if (!check->snapshot || !check->verdict)
		return error_set(error, "out of memory");

	enum probe_lock lock = probe_lock_take(check, deadline);

	check->missed_lock = lock == LOCK_BUSY;
	node_history_load(check);
	probe(check, snapshot, lock, deadline);
	check->probed_at = clock_uptime();
	node_history_take_snapshot(check);
	mad_query_run(check);
	rules_judge(check->snapshot, check->queries, &check->history, &check->config, check->verdict);
	node_record_update(check);
	if (check->options.saves_history && !check->options.saves_record && lock == LOCK_TAKEN)
		node_history_release(check);
	probe_lock_release(check);
	return 0;
}
