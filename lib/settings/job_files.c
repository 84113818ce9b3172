#include "settings/job_files.h"

#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/child.h"
#include "util/text.h"
#include "util/worker.h"

struct reading {
	const struct job_files_request *request;
	struct answer *answer; /* in shared memory */
};

static void write_settings(struct settings_answer *answer, const struct settings *settings)
{
	for (enum variable variable = 0; variable < VAR_COUNT; variable++) {
		const char *value = settings->variables.values[variable];

		answer->is_set[variable] = value != NULL;
		answer->final[variable] = settings->final[variable];
		answer->has_conflict[variable] = settings->has_conflict[variable];
		if (value)
			memcpy(answer->values[variable], value, strnlen(value, SETTINGS_VALUE_LIMIT));
	}
	answer->has_nccl_plugin = settings->has_nccl_plugin;
}

static void read_settings(const struct settings_answer *answer, struct settings *settings)
{
	for (enum variable variable = 0; variable < VAR_COUNT; variable++) {
		if (answer->is_set[variable])
			settings->variables.values[variable] =
				strndup(answer->values[variable], SETTINGS_VALUE_LIMIT);
		settings->final[variable] = answer->final[variable];
		settings->has_conflict[variable] = answer->has_conflict[variable];
	}
	settings->has_nccl_plugin = answer->has_nccl_plugin;
}

void job_files_take_answer(const struct answer *answer, struct job_files *files, struct error *error)
{
	struct error theirs = answer->error;
	bool flags[sizeof(answer->script)];

	read_settings(&answer->site, &files->site);
	read_settings(&answer->user, &files->user);
	for (size_t i = 0; i < sizeof(flags); i++)
		flags[i] = answer->script[i];
	memcpy(&files->script, flags, sizeof(flags));
	theirs.text[sizeof(theirs.text) - 1] = '\0';
	text_clean(error->text, sizeof(error->text), theirs.text);
}

static int read_files(const struct job_files_request *request, struct job_files *files, struct error *error)
{
	if (child_drop_root() < 0)
		return error_system(error, "give up", "root");
	if (settings_read_site("", request->libraries, &files->site, error) < 0 ||
	    settings_read(request->environment, request->libraries, &files->user, error) < 0)
		return -1;
	files->user.has_nccl_plugin =
		request->finds_nccl_plugin && settings_find_nccl_plugin(request->environment, error);
	*error = (struct error){ "" };
	return request->line.count > 0 ? search_step(request->line, request->environment, &files->script, error)
				       : 0;
}

/* Runs in the child. */
static void read_all(void *context)
{
	const struct reading *reading = context;
	struct answer *answer = reading->answer;
	struct job_files files = { 0 };

	if (read_files(reading->request, &files, &answer->error) == 0) {
		write_settings(&answer->site, &files.site);
		write_settings(&answer->user, &files.user);
		memcpy(answer->script, &files.script, sizeof(files.script));
		answer->succeeded = true;
	}
	job_files_clear(&files);
}

/* Needs root, and so runs in a further child: seteuid() in slurmstepd itself would change all of its threads. */
static void move_out_of_step(void *stuck)
{
	if (seteuid(getuid()) == 0)
		worker_leave_step_cgroup(*(pid_t *)stuck);
}

/* Moves a child that is stuck out of the step's cgroup, since Slurm drains a node where such a process stays. */
static void disown(pid_t stuck)
{
	pid_t mover = 0;

	if (stuck > 0 && waitpid(stuck, NULL, WNOHANG) == 0 &&
	    child_await_work(move_out_of_step, &stuck, -1, clock_uptime() + JOB_FILES_TIME_LIMIT, &mover) !=
		    CHILD_ABANDONED)
		child_collect(mover);
}

int job_files_read(const struct job_files_request *request, struct job_files *files, struct error *error)
{
	pid_t pid = 0;

	*files = (struct job_files){ 0 };
	*error = (struct error){ "" };
	if (!request->libraries && request->line.count == 0)
		return 0;
	struct answer *answer = child_share(sizeof(*answer));
	struct reading reading = { request, answer };

	if (!answer)
		return error_set(error, "memory has run out");
	error_set(&answer->error, "its files were not read");
	enum child_end end = child_await_work(read_all, &reading, -1, clock_uptime() + JOB_FILES_TIME_LIMIT, &pid);

	/* The user can stop the child with a signal, so it is never waited for, even after it has answered. */
	if (end != CHILD_ABANDONED && pid > 0)
		child_abandon(pid);
	disown(pid);
	bool succeeded = end == CHILD_DONE && answer->succeeded;

	job_files_take_answer(answer, files, error);
	if (!succeeded) {
		job_files_clear(files);
		*files = (struct job_files){ 0 };
	}
	if (end == CHILD_FAILED)
		error_set(error, "its files could not be read");
	if (end == CHILD_ABANDONED)
		text_append(error->text, sizeof(error->text), " within %s", text_span(JOB_FILES_TIME_LIMIT).text);
	child_unshare(answer, sizeof(*answer));
	return succeeded ? 0 : -1;
}

void job_files_clear(struct job_files *files)
{
	variable_clear_all(&files->site.variables);
	variable_clear_all(&files->user.variables);
}
