#include "cli/job/job_events.h"
#include "cli/view/login.h"
#include "util/wall_clock.h"

static int investigate(const struct arguments *arguments, struct job_events *job, const struct job_name *name,
		       struct login *login)
{
	static const int statuses[] = { [ANSWER_SOME] = 1, [ANSWER_MAYBE] = 1, [ANSWER_UNKNOWN] = 3 };
	struct error error;

	if (login_read_config(arguments, &login->config) != 0)
		return EXIT_MISUSE;
	if (setup_connect(&error) < 0 || site_load(&job->site, &error) < 0 ||
	    job_runs_load(&job->runs, name, &job->site, &error) < 0)
		return command_fail("%s", error.text);

	/* Without the nodes' notes there is still the job's AdminComment, so that failure is part of the answer. */
	if (job->runs.count > 0 && nodes_load_table(&login->nodes, 0, &error) < 0)
		job->no_notes = error;
	cluster_view_build(&login->view, &login->nodes, &login->config, wall_clock_now());
	job_events_find(job);
	if (arguments->options[OPTION_JSON])
		job_events_print_json(job, stdout);
	else
		job_events_print(job, stdout);
	return statuses[job->answer];
}

static int run(const struct arguments *arguments)
{
	struct login login = { 0 };
	struct job_events job = { .id = arguments->operand ? arguments->operand : getenv("SLURM_JOB_ID"),
				  .view = &login.view };
	struct job_name name;
	struct error error;

	if (!job.id)
		return command_fail("job needs a job's id; see \"ib-check job --help\"");
	if (job_name_parse(job.id, &name, &error) < 0)
		return command_fail("%s", error.text);
	name.is_this_run = !arguments->operand;
	int result = investigate(arguments, &job, &name, &login);

	job_events_free(&job);
	login_free(&login);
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
