#include "check/check.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "check/stages.h"
#include "probe/probe.h"
#include "rules/rules.h"
#include "util/child.h"
#include "util/log.h"
#include "util/macros.h"
#include "util/paths.h"

/* Whatever Timeout= says, a job's start must fit in what srun waits for. */
#define LONGEST_SLURM_TIMEOUT (10 * SECOND)

int check_open(struct check *check, const struct check_options *options, struct error *error)
{
	char host[NODE_NAME_SIZE] = "";
	struct error ignored;

	*check = (struct check){ .options = *options, .lock = -1 };
	if (gethostname(host, sizeof(host) - 1) == 0)
		host[strcspn(host, ".")] = '\0';
	text_clean(check->node, sizeof(check->node), options->node ? options->node : host);
	text_clean(check->host, sizeof(check->host), options->root ? check->node : host);
	int result = config_file_read(&check->config_file, options->config, error);

	if (config_for_node(&check->config_file, check->node, &check->config, result < 0 ? &ignored : error) < 0)
		result = -1;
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
	history_clear(&check->saved_history);
	record_clear(&check->record);
	free(check->verdict);
	check->unlocked_at = 0;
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
		.reads_retries = check->options.depth == DEPTH_FAILED_STEP || check->options.depth == DEPTH_HEALTH,
		.reads_details = check->options.reads_details,
		.deadline = deadline,
		.lock = check->lock,
	};

	if (lock == LOCK_TAKEN)
		check->probe = (check->options.probe ? check->options.probe : probe_run)(&request, snapshot);
	else
		probe_skip(snapshot, lock == LOCK_STUCK);
}

/*
 * A subnet manager is waited for over seconds, in which job starts must be free to probe, and to change the
 * history.
 */
static void query_fabric(struct check *check)
{
	bool is_slow = check->options.depth >= DEPTH_HEALTH;

	if (is_slow) {
		check->unlocked_at = clock_uptime();
		probe_lock_release(check);
	}
	mad_query_run(check);
	if (is_slow) {
		check->missed_lock = probe_lock_take(check, clock_uptime() + check->config.timeout) != LOCK_TAKEN;
		if (check->may_save_history)
			node_history_load(check, !check->missed_lock);
	}
	if (check->queries)
		rules_remember_queries(&check->history, check->snapshot, check->queries);
	node_history_save(check);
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
	node_history_load(check, lock == LOCK_TAKEN);
	probe(check, snapshot, lock, deadline);
	node_history_update(check);
	if (mad_query_is_wanted(check))
		query_fabric(check);
	rules_judge(check->snapshot, check->queries, &check->history, &check->config, check->verdict);
	steer_node_choose(check->snapshot, check->verdict, &check->config, &check->steering);
	node_record_make(check);
	node_record_save(check);
	probe_lock_release(check);
	return 0;
}

struct report check_report(const struct check *check)
{
	return (struct report){ check->snapshot, check->verdict, &check->steering, &check->record, check->host };
}
