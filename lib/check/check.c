#include "check/check.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "check/probe_lock.h"
#include "probe/probe.h"
#include "probe/providers.h"
#include "probe/tcp.h"
#include "rules/rules.h"
#include "store/history_file.h"
#include "store/settings.h"
#include "util/child.h"
#include "util/file.h"
#include "util/macros.h"

#define HISTORY_TICK (10 * SECOND)

static void name_node(struct check *check)
{
	char host[NODE_NAME_SIZE] = "";

	if (!check->options.node && gethostname(host, sizeof(host) - 1) == 0)
		host[strcspn(host, ".")] = '\0';
	text_clean(check->node, sizeof(check->node), check->options.node ? check->options.node : host);
}

int check_open(struct check *check, const struct check_options *options, struct error *error)
{
	*check = (struct check){ .options = *options, .lock = -1 };
	name_node(check);
	config_init(&check->config);
	int result = config_load(&check->config, options->config, check->node, error);
	check->config.observe |= result < 0;
	if (options->longest_timeout)
		check->config.timeout = MIN(check->config.timeout, options->longest_timeout);
	return result;
}

void check_release(struct check *check)
{
	if (check->probe > 0 && !check->snapshot->abandoned)
		child_collect(check->probe);
	check->probe = 0;
	file_close(check->lock);
	check->lock = -1;
}

void check_close(struct check *check)
{
	check_release(check);
	config_free(&check->config);
	history_clear(&check->history);
	probe_free_snapshot(check->snapshot);
	free(check->verdict);
}

/* Returns whether the history may be written back. */
static bool load_history(struct check *check, bool may_write)
{
	const char *folder = check->options.state_folder;
	struct error error;

	history_clear(&check->history);
	enum load load = folder ? history_file_load(folder, &check->history, &error) : LOAD_MISSING;
	if (load == LOAD_OK || load == LOAD_MISSING)
		return may_write;
	if (load == LOAD_DAMAGED && may_write)
		history_file_set_aside(folder, &error);
	check->options.complain(error.text);
	return may_write && load == LOAD_DAMAGED;
}

/* Stands in for a probe that could not run, with the one thing that is known. */
static void record_no_probe(struct check *check, enum turn turn)
{
	struct snapshot *snapshot = check->snapshot;

	snapshot->taken = clock_moment();
	text_copy(snapshot->trouble, sizeof(snapshot->trouble), "an earlier probe has not ended");
	if (turn == TURN_STUCK) {
		snapshot->adapter_count = 1;
		text_copy(snapshot->adapters[0].name, NAME_SIZE, check->history.stuck.adapter);
		text_copy(snapshot->adapters[0].reading, NAME_SIZE, check->history.stuck.file);
	}
	rules_remember(&check->history, snapshot);
}

/*
 * This machine's libibverbs knows nothing of a copied tree. Loading every provider
 * is too slow for each job start.
 */
static void check_providers(struct check *check, int64_t deadline)
{
	if (check->options.root || check->snapshot->trouble[0])
		return;
	int64_t stamp = providers_stamp(check->snapshot);
	bool hurried = check->options.depth == DEPTH_STEP || check->options.depth == DEPTH_JOB;

	if (!hurried || stamp != check->history.providers_stamp)
		check->history.providers_stamp = providers_find(check->snapshot, deadline) ? stamp : 0;
}

/* Dates a check that closely follows another like that one, so that a burst of jobs finds nothing new to write. */
static void round_time(struct snapshot *snapshot, const struct history *history)
{
	int64_t passed = clock_between(&history->lifetime.read_at, &snapshot->taken);

	if (passed >= 0 && passed < HISTORY_TICK && !snapshot->trouble[0])
		snapshot->taken = history->lifetime.read_at;
}

/* A history that cannot be written can be neither forgiven nor outlived, so nothing may rest on it. */
static void save_history(struct check *check)
{
	struct error error;

	if (history_file_save(check->options.state_folder, &check->history, &error) < 0) {
		check->options.complain(error.text);
		history_clear(&check->history);
	}
}

static void probe_and_remember(struct check *check, const struct amendment *amendment, int64_t deadline)
{
	bool may_write = load_history(check, check->options.remembers);
	struct probe_request request = {
		.root = check->options.root,
		.config = &check->config,
		.history = &check->history,
		.timeout = check->config.timeout,
		.deadline = deadline,
		.lock = check->lock,
	};

	check->probe = probe_run(&request, check->snapshot);
	round_time(check->snapshot, &check->history);
	if (amendment)
		amendment->apply(check->snapshot, amendment->context);
	rules_remember(&check->history, check->snapshot);
	check_providers(check, deadline);
	check->history.stuck.pid = check->snapshot->abandoned && check->history.stuck.adapter[0] ? check->probe : 0;
	if (may_write)
		save_history(check);
}

int check_look(struct check *check, const struct amendment *amendment, struct error *error)
{
	int64_t deadline = clock_uptime() + check->config.timeout;

	check_release(check);
	probe_free_snapshot(check->snapshot);
	check->snapshot = probe_new_snapshot();
	if (!check->verdict)
		check->verdict = malloc(sizeof(*check->verdict));
	if (!check->snapshot || !check->verdict)
		return error_set(error, "out of memory");

	enum turn turn = turn_take(check, deadline);
	check->queued = turn == TURN_MISSED;
	if (turn == TURN_OURS)
		probe_and_remember(check, amendment, deadline);
	else
		record_no_probe(check, turn);
	rules_recall(&check->history, &check->config, check->snapshot);
	rules_judge(check->snapshot, &check->history, &check->config, check->verdict);
	steer_node_choose(check->snapshot, check->verdict, &check->config, &check->steering);
	return 0;
}

int check_run(struct check *check, struct error *error)
{
	if (check_look(check, NULL, error) < 0)
		return -1;
	return check->options.inquire ? check->options.inquire(check, error) : 0;
}

struct report check_report(const struct check *check)
{
	return (struct report){ check->node, check->snapshot, check->verdict, &check->steering };
}

void check_record(const struct check *check, struct record *record)
{
	struct steer_node node = {
		.snapshot = check->snapshot,
		.verdict = check->verdict,
		.config = &check->config,
		.steering = &check->steering,
		.site = { .find = settings_find },
	};
	char tcp_devices[PORT_LIST_SIZE / 2];

	/* Dated by its end, so that a strict step can tell that its wait was not for an older one. */
	record->taken = check->snapshot->taken;
	record->taken.uptime = clock_uptime();
	text_copy(record->node, sizeof(record->node), check->node);
	record->severity = check->verdict->severity;
	record->usable = verdict_has_usable_port(check->verdict, check->snapshot);
	if (record->severity > SEVERITY_NOTE)
		reason_summarize(record->summary, &check->verdict->findings[0]);
	if (steer_node_avoids_any(&check->steering, check->snapshot) &&
	    tcp_list_devices(tcp_devices, sizeof(tcp_devices)))
		node.tcp_devices = tcp_devices;
	steer_node_record(&node, record);
}

int check_change_history(struct check *check, int (*change)(struct history *history, const void *context),
			 const void *context, struct error *error)
{
	const char *folder = check->options.state_folder;
	int result = -1;

	check_release(check);
	if (turn_take(check, clock_uptime() + check->config.timeout) != TURN_OURS)
		return error_set(error, "a probe is stuck on this node, and holds its history");
	enum load load = history_file_load(folder, &check->history, error);
	if (load == LOAD_OK || load == LOAD_MISSING)
		result = change(&check->history, context);
	if (load == LOAD_OK && history_file_save(folder, &check->history, error) < 0)
		result = -1;
	check_release(check);
	return result;
}
