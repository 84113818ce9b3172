/* The part of a node's own update that calls the controller, and so lies in the shared library. */
#include <sys/random.h>

#include "check/stages.h"
#include "drain/drainer.h"
#include "drain/node_drain.h"
#include "slurm/nodes.h"
#include "util/log.h"

static int save_history(void *check, struct error *error)
{
	return node_history_save(check, error);
}

int node_drain_ask(struct check *check, const struct failed_step *step, struct drain *drain, enum drain_step first,
		   struct error *error)
{
	struct node_table table = { 0 };
	int status = 0;

	if (getrandom(&drain->dice, sizeof(drain->dice), GRND_NONBLOCK) < 0)
		drain->dice = (uint64_t)clock_uptime();
	if (first != STEP_DONE)
		status = drainer_run(&(struct drainer){ &table, save_history, check }, drain, first, error);
	nodes_free(&table);
	if (status < 0 && drain->last_step == STEP_PUBLISH)
		drain_forget_note(drain);

	/* A controller that has just failed is not waited for again, but the events are still logged. */
	tell_jobs(check, step, status == 0);

	/* The note can wait, and no job's fate hangs on it. */
	if (status < 0 && (drain_is_settled(drain) || drain->finding.severity != SEVERITY_FAIL)) {
		log_line(LOG_NOTICE, "will tell the cluster later: %s", error->text);
		return 0;
	}
	return status;
}
