#include <stdlib.h>

#include "cli/doctor/setup.h"
#include "cli/job/job_events.h"
#include "cli/view/login.h"
#include "util/wall_clock.h"

/* Without the nodes' notes there is still the job's AdminComment, so that failure is part of the answer. */
static int answer(const struct arguments *arguments, struct job_question question, const struct config_file *config)
{
	static const int statuses[] = { [ANSWER_SOME] = 1, [ANSWER_MAYBE] = 1, [ANSWER_UNKNOWN] = 3 };
	struct painter painter = paint_for(stdout);
	struct node_table notes = { 0 };
	struct cluster_view view = { 0 };
	struct job_events job = { 0 };
	struct error error, no_notes;
	int result;

	if (question.runs->count > 0 && nodes_load_table(&notes, 0, &no_notes) < 0)
		question.no_notes = no_notes.text;
	question.view = &view;
	if (cluster_view_build(&view, &notes, config, wall_clock_now(), &error) < 0 ||
	    job_events_find(&job, &question, &error) < 0) {
		result = command_fail("%s", error.text);
	} else {
		if (arguments->options[OPTION_JSON])
			job_events_print_json(&job, stdout);
		else
			job_events_print(&job, &painter);
		result = statuses[job_events_answer(&job)];
	}
	job_events_free(&job);
	cluster_view_free(&view);
	nodes_free(&notes);
	return result;
}

static int run(const struct arguments *arguments)
{
	const char *id = arguments->operand ? arguments->operand : getenv("SLURM_JOB_ID");
	struct config_file config = { 0 };
	struct job_runs runs = { 0 };
	struct job_name name;
	struct error error;
	struct site site;
	int result;

	if (!id)
		return command_fail("job needs a job's id; see \"ib-check job --help\"");
	if (job_name_parse(id, &name, &error) < 0)
		return command_fail("%s", error.text);
	name.is_this_run = !arguments->operand;
	if (login_read_config(arguments, &config) != 0)
		result = EXIT_MISUSE;
	else if (setup_connect(&error) < 0 || site_load(&site, &error) < 0 ||
		 job_runs_load(&runs, &name, &site, &error) < 0)
		result = command_fail("%s", error.text);
	else
		result =
			answer(arguments, (struct job_question){ .id = id, .site = &site, .runs = &runs }, &config);
	job_runs_free(&runs);
	config_file_free(&config);
	return result;
}

const struct command job_command = {
	.name = "job",
	.operand = "ID",
	.summary = "was it the network? list the link events that a job met",
	.details = "Was it the network? Lists the link events on a job's nodes while it ran. ID is 123, 123_4 or\n"
		   "123+1, as for sacct; without it, inside a job, this run of that job is meant.\n"
		   "Exit status: 0 no events, 1 some, 3 cannot tell or misuse.\n",
	.examples = "  ib-check job 4211\n"
		    "  ib-check job 4300_17 --json\n",
	.options = TAKES(JSON) | TAKES(CONFIG),
	.run = run,
};
