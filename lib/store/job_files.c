#include "store/job_files.h"

#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "store/settings.h"
#include "util/child.h"
#include "util/text.h"
#include "util/worker.h"

struct value_copies {
	char values[VAR_COUNT][SETTINGS_VALUE_LIMIT + 1];
};

/* In shared memory. The values in `files` are in the child's own heap, so they are copied out too. */
struct reading {
	const struct job_files_request *request;
	bool succeeded;
	struct error error;
	struct job_files files;
	struct value_copies site, user;
};

static void copy_out(const struct variables *variables, struct value_copies *copies)
{
	for (enum variable variable = 0; variable < VAR_COUNT; variable++)
		if (variables->values[variable])
			text_copy(copies->values[variable], sizeof(copies->values[variable]),
				  variables->values[variable]);
}

static void copy_in(struct variables *variables, const struct value_copies *copies)
{
	for (enum variable variable = 0; variable < VAR_COUNT; variable++)
		if (variables->values[variable])
			variables->values[variable] = strdup(copies->values[variable]);
}

/* Runs in the child, which ends straight after, so nothing is freed. */
static void read_all(void *context)
{
	struct reading *reading = context;
	const struct job_files_request *request = reading->request;
	struct job_files *files = &reading->files;
	struct error *error = &reading->error;

	if (settings_read(NULL, request->libraries, &files->site, error) < 0 ||
	    settings_read(request->environment, request->libraries, &files->user, error) < 0 ||
	    (request->line.count > 0 &&
	     script_file_read(request->line, request->environment, &files->script, error) < 0))
		return;
	files->user.has_nccl_plugin =
		request->finds_nccl_plugin && settings_find_nccl_plugin(request->environment, error);
	copy_out(&files->site.variables, &reading->site);
	copy_out(&files->user.variables, &reading->user);
	reading->succeeded = true;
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

	if (waitpid(stuck, NULL, WNOHANG) == 0 &&
	    child_await_work(move_out_of_step, &stuck, -1, clock_uptime() + JOB_FILES_TIME_LIMIT, &mover) !=
		    CHILD_ABANDONED)
		child_collect(mover);
}

static void explain(enum child_end end, const struct reading *reading, struct error *error)
{
	text_clean(error->text, sizeof(error->text),
		   end == CHILD_FAILED ? "its files could not be read" : reading->error.text);
	if (end == CHILD_ABANDONED)
		text_append(error->text, sizeof(error->text), " within %s", text_span(JOB_FILES_TIME_LIMIT).text);
}

int job_files_read(const struct job_files_request *request, struct job_files *files, struct error *error)
{
	pid_t pid = 0;

	*files = (struct job_files){ 0 };
	if (!request->libraries && request->line.count == 0)
		return 0;
	struct reading *reading = child_share(sizeof(*reading));

	if (!reading)
		return error_set(error, "memory has run out");
	reading->request = request;
	error_set(&reading->error, "its files were not read");
	enum child_end end = child_await_work(read_all, reading, -1, clock_uptime() + JOB_FILES_TIME_LIMIT, &pid);
	bool succeeded = end == CHILD_DONE && reading->succeeded;

	if (end == CHILD_ABANDONED)
		disown(pid);
	else
		child_collect(pid);
	if (succeeded) {
		*files = reading->files;
		copy_in(&files->site.variables, &reading->site);
		copy_in(&files->user.variables, &reading->user);
	} else {
		explain(end, reading, error);
	}
	child_unshare(reading, sizeof(*reading));
	return succeeded ? 0 : -1;
}

void job_files_clear(struct job_files *files)
{
	variable_clear_all(&files->site.variables);
	variable_clear_all(&files->user.variables);
}
