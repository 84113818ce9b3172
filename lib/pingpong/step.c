#include "pingpong/step.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/child.h"
#include "util/file.h"
#include "util/macros.h"

#define TIME_TO_END (5 * SECOND)

/* srun takes options from dozens of variables. The job's task counts, binding and files are not for this step. */
static bool is_passed_on(const char *variable)
{
	static const char *const kept[] = {
		"SLURM_JOB_ID=",	  "SLURM_CONF",	  "SLURM_JWT=",
		"SLURM_WORKING_CLUSTER=", "SLURM_SPANK_", "SLURM_SACK_",
	};

	for (size_t i = 0; i < ARRAY_SIZE(kept); i++)
		if (text_after(variable, kept[i]))
			return true;
	return !text_after(variable, "SLURM_") && !text_after(variable, "SRUN_");
}

static char **make_environment(void)
{
	size_t count = 0;

	while (environ[count])
		count++;
	char **environment = calloc(count + 2, sizeof(*environment)), **next = environment;

	if (!environment)
		return NULL;
	*next++ = TASK_VARIABLE "=1";
	for (size_t i = 0; i < count; i++)
		if (is_passed_on(environ[i]))
			*next++ = environ[i];
	return environment;
}

/* In a process group of its own, so that Ctrl-C does not reach it: it would only ask for a second one. */
static int spawn(struct step *step, const char *const arguments[], const int fds[3])
{
	char **environment = make_environment();
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;

	if (!environment)
		return ENOMEM;
	posix_spawn_file_actions_init(&actions);
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		posix_spawn_file_actions_adddup2(&actions, fds[fd], fd);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
	posix_spawnattr_setsigmask(&attributes, &step->old_mask);
	int number =
		posix_spawnp(&step->srun, arguments[0], &actions, &attributes, (char **)arguments, environment);

	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&actions);
	free(environment);
	return number;
}

/* Returns 0 or an errno. */
static int start_srun(struct step *step, const struct step_request *request, const int fds[3])
{
	struct path self = { "" };
	struct phrase count;

	if (readlink("/proc/self/exe", self.text, sizeof(self.text) - 1) < 0)
		return errno;
	text_format(count.text, sizeof(count.text), "%u", request->node_count);
	const char *const arguments[] = {
		"srun",
		request->unallocated ? "--no-allocate" : "--overlap",
		"--nodelist",
		request->nodes,
		"--nodes",
		count.text,
		"--ntasks",
		count.text,
		"--ntasks-per-node=1",
		"--job-name=ib-check",
		"--mpi=none",
		"--chdir=/",
		"--export=ALL",
		"--kill-on-bad-exit=0", /* the others go on when a task dies */
		"--wait=0",
		self.text,
		"pingpong",
		request->config ? "--config" : NULL,
		request->config,
		NULL,
	};

	return spawn(step, arguments, fds);
}

/* A signal that is ignored, as under nohup, stays so. */
static void catch_signals(struct step *step)
{
	static const int ending[] = { SIGINT, SIGTERM, SIGHUP };
	struct sigaction action;
	sigset_t caught;

	sigemptyset(&caught);
	for (size_t i = 0; i < ARRAY_SIZE(ending); i++)
		if (sigaction(ending[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
			sigaddset(&caught, ending[i]);
	sigprocmask(SIG_BLOCK, &caught, &step->old_mask);
	step->signals = signalfd(-1, &caught, SFD_CLOEXEC);
}

int step_start(struct step *step, const struct step_request *request, struct error *error)
{
	int input[2] = { -1, -1 }, output[2] = { -1, -1 }, errors[2] = { -1, -1 }, number;

	*step = (struct step){ 0 };
	catch_signals(step);

	/* A socket, since a write to it can be told not to raise SIGPIPE. */
	if (step->signals < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, input) < 0 ||
	    pipe2(output, O_CLOEXEC) < 0 || pipe2(errors, O_CLOEXEC) < 0)
		number = errno;
	else
		number = start_srun(step, request, (int[]){ input[1], output[1], errors[1] });
	step->input = input[0];
	step->streams[STEP_OUTPUT].fd = output[0];
	step->streams[STEP_ERROR].fd = errors[0];
	file_close(input[1]);
	file_close(output[1]);
	file_close(errors[1]);
	if (number == 0)
		return 0;
	step->srun = 0;
	step_stop(step, false);
	errno = number;
	return error_system(error, "run", "srun");
}

void step_order(struct step *step, const char *format, ...)
{
	va_list args;

	if (step->sent == step->size)
		step->sent = step->size = 0;
	if (step->room - step->size < LINE_SIZE) {
		char *larger = realloc(step->orders, 2 * step->room + LINE_SIZE);

		step->out_of_memory |= !larger;
		if (!larger)
			return;
		step->orders = larger;
		step->room = 2 * step->room + LINE_SIZE;
	}
	va_start(args, format);
	text_format_clean(step->orders + step->size, LINE_SIZE - 1, format, args);
	va_end(args);
	step->size += strlen(step->orders + step->size);
	step->orders[step->size++] = '\n';
}

static void send_orders(struct step *step)
{
	ssize_t length =
		send(step->input, step->orders + step->sent, step->size - step->sent, MSG_NOSIGNAL | MSG_DONTWAIT);

	if (length > 0)
		step->sent += (size_t)length;
	else if (errno != EAGAIN && errno != EINTR)
		step->sent = step->size;
}

/* What does not fit is no line of ours, and is dropped. */
static void read_stream(struct step_stream *stream)
{
	stream->end -= stream->start;
	memmove(stream->bytes, stream->bytes + stream->start, stream->end);
	stream->start = 0;
	if (stream->end == sizeof(stream->bytes))
		stream->end = 0;
	ssize_t length = read(stream->fd, stream->bytes + stream->end, sizeof(stream->bytes) - stream->end);

	if (length > 0) {
		stream->end += (size_t)length;
	} else {
		close(stream->fd);
		stream->fd = -1;
	}
}

static char *take_line(struct step_stream *stream)
{
	char *line = stream->bytes + stream->start, *end = memchr(line, '\n', stream->end - stream->start);

	if (!end)
		return NULL;
	*end = '\0';
	stream->start = (size_t)(end + 1 - stream->bytes);
	return line;
}

/* Returns false if nothing happened by the deadline. */
static bool move_bytes(struct step *step, int64_t deadline)
{
	struct pollfd fds[] = {
		{ step->streams[STEP_OUTPUT].fd, POLLIN, 0 },
		{ step->streams[STEP_ERROR].fd, POLLIN, 0 },
		{ step->sent < step->size ? step->input : -1, POLLOUT, 0 },
		{ step->signals, POLLIN, 0 },
	};
	struct signalfd_siginfo caught;

	if (poll(fds, ARRAY_SIZE(fds), (int)MAX(deadline - clock_uptime(), 0)) == 0)
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(step->streams); i++)
		if (fds[i].revents)
			read_stream(&step->streams[i]);
	if (fds[2].revents)
		send_orders(step);
	if (fds[3].revents && read(step->signals, &caught, sizeof(caught)) > 0)
		step->interrupted_by = (int)caught.ssi_signo;
	return true;
}

static bool has_ended(const struct step *step)
{
	return step->streams[STEP_OUTPUT].fd < 0 && step->streams[STEP_ERROR].fd < 0;
}

enum step_event step_next(struct step *step, int64_t deadline, char **line)
{
	do {
		if (step->interrupted_by)
			return STEP_INTERRUPTED;
		for (enum step_event event = STEP_OUTPUT; event <= STEP_ERROR; event++)
			if ((*line = take_line(&step->streams[event])))
				return event;
		if (has_ended(step))
			return STEP_ENDED;
	} while (move_bytes(step, deadline));
	return STEP_TIMEOUT;
}

static bool await_end(struct step *step)
{
	int64_t deadline = clock_uptime() + TIME_TO_END;

	while (!has_ended(step) && clock_uptime() < deadline && move_bytes(step, deadline))
		for (size_t i = 0; i < ARRAY_SIZE(step->streams); i++)
			step->streams[i].start = step->streams[i].end;
	return has_ended(step);
}

void step_stop(struct step *step, bool force)
{
	file_close(step->input);
	step->sent = step->size;
	if (step->srun > 0) {
		if (force || !await_end(step))
			kill(step->srun, SIGTERM);
		if (await_end(step))
			child_collect(step->srun);
		else
			child_abandon(step->srun);
	}
	for (size_t i = 0; i < ARRAY_SIZE(step->streams); i++)
		file_close(step->streams[i].fd);
	file_close(step->signals);
	sigprocmask(SIG_SETMASK, &step->old_mask, NULL);
	free(step->orders);
}
