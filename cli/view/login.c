#include "cli/view/login.h"

#include <time.h>

#include "cli/slurm/setup.h"
#include "cli/view/wording.h"
#include "util/wall_clock.h"

#define DEFAULT_PERIOD (7 * DAY)

/* In local time, as sacct takes it. Returns -1 for anything else, and for a day that the month lacks. */
static int64_t read_date(const char *text)
{
	static const char *const forms[] = { "%Y-%m-%d", "%Y-%m-%dT%R", "%Y-%m-%dT%T", "%Y-%m-%d %R",
					     "%Y-%m-%d %T" };

	for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
		struct tm parts = { .tm_isdst = -1 };
		const char *rest = strptime(text, forms[i], &parts);
		int day = parts.tm_mday;

		if (!rest || rest[strspn(rest, " ")])
			continue;
		time_t time = mktime(&parts);

		return parts.tm_mday == day ? time : -1;
	}
	return -1;
}

static int read_time(const char *option, const char *text, int64_t now, int64_t *time)
{
	int64_t span = text_duration(text);

	*time = span >= SECOND ? MAX(now - span / SECOND, 0) : read_date(text);
	if (*time >= 0)
		return 0;
	return command_fail("--%s: expected a length of time, such as 12h or 30d, or a date, such as 2026-12-01 or "
			    "2026-12-01T08:00, not \"%s\"",
			    option, text);
}

int login_read_period(const struct arguments *arguments, struct period *period)
{
	const char *since = arguments->options[OPTION_SINCE], *until = arguments->options[OPTION_UNTIL];
	int64_t now = wall_clock_now();

	period->to = now;
	if (until && read_time("until", until, now, &period->to) != 0)
		return EXIT_MISUSE;
	period->to = MIN(period->to, now);
	period->from = MAX(period->to - DEFAULT_PERIOD / SECOND, 0);
	if (since && read_time("since", since, now, &period->from) != 0)
		return EXIT_MISUSE;
	if (since && period->from >= period->to)
		return command_fail("--since %s is not before %s", since, until ? "--until" : "now");
	return 0;
}

int login_read_config(const struct arguments *arguments, struct config_file *file)
{
	struct error error;

	if (config_file_read(file, arguments->options[OPTION_CONFIG], &error) == 0)
		return 0;
	command_fail("%s", error.text);
	return arguments->options[OPTION_CONFIG] && !file->text ? EXIT_MISUSE : 0;
}

int login_load(const struct arguments *arguments, struct login *login)
{
	struct period period;
	struct error error;

	*login = (struct login){ 0 };
	if (login_read_period(arguments, &period) != 0 || login_read_config(arguments, &login->config) != 0)
		return EXIT_MISUSE;
	int64_t now = wall_clock_now();

	/* A node's clock may be ahead of ours. */
	if (!arguments->options[OPTION_UNTIL])
		period.to = INT64_MAX;
	if (setup_connect(&error) < 0 || nodes_load_table(&login->nodes, 0, &error) < 0)
		return command_fail("%s", error.text);
	cluster_view_build(&login->view, &login->nodes, &login->config, now);
	if (cluster_view_choose(&login->view, arguments->operand, period, &error) < 0)
		return command_fail("%s", error.text);
	status_drop_forgiven(&login->nodes);
	size_t named = arguments->operand ? node_list_count(arguments->operand) : 0;

	/* A range may have gaps, as it may for sinfo, so this is only a warning. */
	if (named > login->view.chosen_count)
		command_fail("Slurm shows only %zu of the %zu nodes in \"%s\"", login->view.chosen_count, named,
			     arguments->operand);
	return 0;
}

void login_free(struct login *login)
{
	cluster_view_free(&login->view);
	nodes_free(&login->nodes);
	config_file_free(&login->config);
}

int login_with_status(const struct arguments *arguments,
		      int (*show)(const struct status *status, const struct arguments *arguments))
{
	struct login login;
	int result = login_load(arguments, &login);

	if (result == 0) {
		struct status status;

		status_build(&status, &login.view);
		result = show(&status, arguments);
		status_free(&status);
	}
	login_free(&login);
	return result;
}
