#include "cli/pingpong/pingpong.h"

#include <unistd.h>

#include "cli/slurm/setup.h"
#include "model/job_state.h"
#include "slurm/jobs.h"

#define TIME_TO_MOVE MINUTE
#define REQUEUE_SEVERITY SEVERITY_UNKNOWN /* a warning is not worth the wait for new nodes */

/* Slurm may signal this process before the script's shell, which would then run its next line. */
static void outlast_script(int signal)
{
	sleep(1);
	_exit(EXIT_FAILURE);
}

/* The script must not go on to its next line, so after a move this waits for Slurm to end it. */
static int ask_for_move(uint32_t id, const char *nodes, const struct job_finding *worst, struct error *error)
{
	char summary[SUMMARY_SIZE], *answers;
	struct job job;

	if (setup_connect(error) < 0 || jobs_load(&job, id, "", error) < 0)
		return -1;
	reason_summarize_parts(summary, worst->code, worst->port_name, worst->message,
			       worst->port ? &worst->port->remote : NULL);
	signal(SIGTERM, outlast_script);
	if (check_step_ask(&job, nodes, summary, clock_uptime() + TIME_TO_MOVE, &answers, error) == 0)
		error_set(error, "its first node lacks the plugin");
	const char *why = answers ? strstr(answers, CHECK_STEP_NO_MOVE) : NULL;

	if (why) {
		why += strlen(CHECK_STEP_NO_MOVE);
		error_set(error, "%.*s", (int)strcspn(why, "\n"), why);
	}
	free(answers);
	if (jobs_load(&job, id, "", IGNORED) < 0 || !job.is_over)
		return -1;
	clock_sleep(TIME_TO_MOVE);
	return 0;
}

int requeue_job(uint32_t id, const struct findings *findings, struct error *error)
{
	const struct job_finding *worst = NULL;

	for (size_t i = findings->count; i-- > 0;)
		if (findings->items[i].at_fault && findings->items[i].severity >= REQUEUE_SEVERITY)
			worst = &findings->items[i];
	if (!worst)
		return findings_worst(findings) == SEVERITY_FAIL ? error_set(error, "no one node is to blame") : 0;
	char *nodes = findings_nodes_at_fault(findings, REQUEUE_SEVERITY);

	fprintf(stderr, "ib-check: moving the job off %.200s\n", nodes);
	int result = ask_for_move(id, nodes, worst, error);

	free(nodes);
	return result;
}
