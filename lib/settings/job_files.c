#include "settings/job_files.h"

#include <sys/wait.h>
#include <unistd.h>

#include "settings/answer.h"
#include "util/child.h"
#include "util/text.h"
#include "util/worker.h"

struct reading {
	const struct job_files_request *request;
	struct answer *answer; /* in shared memory */
};

/* Runs in the child. */
static void read_all(void *context)
{
	const struct reading *reading = context;
	const struct job_files_request *request = reading->request;
	bool finds_rivals = request->libraries & variable_rival_libraries();
	struct error *error = &reading->answer->error;
	struct job_files files = { 0 };

	if (child_drop_root() < 0) {
		error_system(error, "give up", "root");
	} else if (settings_read(NULL, request->libraries, &files.site, error) == 0 &&
		   settings_read(request->environment, request->libraries, &files.user, error) == 0 &&
		   (request->line.count == 0 || script_file_read(request->line, request->environment, finds_rivals,
								 &files.script, error) == 0)) {
		files.user.has_nccl_plugin =
			request->finds_nccl_plugin && settings_find_nccl_plugin(request->environment, error);
		answer_write(reading->answer, &files);
	}
	job_files_clear(&files);
}

/* In a child of its own, since only the effective id is the user's, and slurmstepd's threads all share that. */
static void move_out_of_step(void *stuck)
{
	if (seteuid(getuid()) == 0)
		worker_leave_step_cgroup(*(pid_t *)stuck);
}

/* Slurm drains a node on which a step's process does not die. */
static void disown(pid_t stuck)
{
	pid_t mover = 0;

	if (stuck > 0 && waitpid(stuck, NULL, WNOHANG) == 0 &&
	    child_await_work(move_out_of_step, &stuck, -1, clock_uptime() + JOB_FILES_TIME_LIMIT, &mover) !=
		    CHILD_ABANDONED)
		child_collect(mover);
}

static void explain(enum child_end end, const struct answer *answer, struct error *error)
{
	if (end == CHILD_FAILED)
		error_set(error, "its files could not be read");
	else
		answer_read_error(answer, error);
	if (end == CHILD_ABANDONED)
		text_append(error->text, sizeof(error->text), " within %s", text_span(JOB_FILES_TIME_LIMIT).text);
}

int job_files_read(const struct job_files_request *request, struct job_files *files, struct error *error)
{
	pid_t pid = 0;

	*files = (struct job_files){ 0 };
	if (!request->libraries && request->line.count == 0)
		return 0;
	struct answer *answer = child_share(sizeof(*answer));
	struct reading reading = { request, answer };

	if (!answer)
		return error_set(error, "memory has run out");
	error_set(&answer->error, "its files were not read");
	enum child_end end = child_await_work(read_all, &reading, -1, clock_uptime() + JOB_FILES_TIME_LIMIT, &pid);

	/* The child is the user's, who can stop it. So it is never waited for, even once it has said that it is
	 * done. */
	if (end != CHILD_ABANDONED && pid > 0)
		child_abandon(pid);
	disown(pid);
	bool succeeded = end == CHILD_DONE && answer->succeeded;

	if (succeeded)
		answer_read(answer, files);
	else
		explain(end, answer, error);
	child_unshare(answer, sizeof(*answer));
	return succeeded ? 0 : -1;
}

void job_files_clear(struct job_files *files)
{
	variable_clear_all(&files->site.variables);
	variable_clear_all(&files->user.variables);
}
