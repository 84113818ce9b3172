#include "cli/pingpong/pingpong.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include "cli/common/allocated.h"
#include "util/child.h"

#define TIME_TO_END (5 * SECOND)
#define POLLED_EACH 3 /* the two streams, and the input */

/* A signal that is ignored, as under nohup, stays so. */
int steps_open(struct steps *steps, struct error *error)
{
	static const int ending[] = { SIGINT, SIGTERM, SIGHUP };
	struct sigaction action;
	sigset_t caught;

	steps->polled = allocated(calloc((size_t)POLLED_EACH * steps->count + 1, sizeof(*steps->polled)));
	for_each_in(step, steps->items, steps->count)
		*step = (struct step){ .plan = step->plan, .input = -1, .streams = { { .fd = -1 }, { .fd = -1 } } };
	sigemptyset(&caught);
	for_each_in(each, ending, ARRAY_SIZE(ending))
		if (sigaction(*each, NULL, &action) == 0 && action.sa_handler != SIG_IGN)
			sigaddset(&caught, *each);
	sigprocmask(SIG_BLOCK, &caught, &steps->old_mask);
	steps->signals = signalfd(-1, &caught, SFD_CLOEXEC);
	return steps->signals >= 0 ? 0 : error_system(error, "run", "srun");
}

int steps_start(struct steps *steps, unsigned index, const struct test_options *options, const char *nodes,
		struct error *error)
{
	int input[2] = { -1, -1 }, output[2] = { -1, -1 }, errors[2] = { -1, -1 }, number;
	struct step *step = &steps->items[index];

	/* A socket, since a write to it can be told not to raise SIGPIPE. */
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, input) < 0 || pipe2(output, O_CLOEXEC) < 0 ||
	    pipe2(errors, O_CLOEXEC) < 0)
		number = errno;
	else
		number = srun_spawn(step, options, nodes, (int[]){ input[1], output[1], errors[1] },
				    &steps->old_mask);
	step->input = input[0];
	step->streams[STEP_OUTPUT].fd = output[0];
	step->streams[STEP_ERROR].fd = errors[0];
	file_close(input[1]);
	file_close(output[1]);
	file_close(errors[1]);
	step->running = number == 0;
	if (step->running)
		return 0;
	step->srun = 0;
	errno = number;
	return error_system(error, "run", "srun");
}

void steps_order(struct steps *steps, unsigned index, const char *format, ...)
{
	struct step *step = &steps->items[index];
	va_list args;

	if (!step->running)
		return;
	if (step->sent == step->size)
		step->sent = step->size = 0;
	step->orders = allocated(realloc(step->orders, step->size + LINE_SIZE));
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
static bool move_bytes(struct steps *steps, int64_t deadline)
{
	struct pollfd *next = steps->polled;
	struct signalfd_siginfo caught;

	for_each_in(step, steps->items, steps->count) {
		*next++ = (struct pollfd){ step->streams[STEP_OUTPUT].fd, POLLIN, 0 };
		*next++ = (struct pollfd){ step->streams[STEP_ERROR].fd, POLLIN, 0 };
		*next++ = (struct pollfd){ step->sent < step->size ? step->input : -1, POLLOUT, 0 };
	}
	*next++ = (struct pollfd){ steps->signals, POLLIN, 0 };
	if (poll(steps->polled, (nfds_t)(next - steps->polled), (int)MAX(deadline - clock_uptime(), 0)) == 0)
		return false;
	next = steps->polled;
	for_each_in(step, steps->items, steps->count) {
		for (size_t i = 0; i < ARRAY_SIZE(step->streams); i++)
			if (next++->revents)
				read_stream(&step->streams[i]);
		if (next++->revents)
			send_orders(step);
	}
	if (next->revents && read(steps->signals, &caught, sizeof(caught)) > 0)
		steps->interrupted_by = (int)caught.ssi_signo;
	return true;
}

static bool has_ended(const struct step *step)
{
	return step->streams[STEP_OUTPUT].fd < 0 && step->streams[STEP_ERROR].fd < 0;
}

enum step_event steps_next(struct steps *steps, int64_t deadline, unsigned *index, char **line)
{
	do {
		if (steps->interrupted_by)
			return STEP_INTERRUPTED;
		for_each_in(step, steps->items, steps->count) {
			*index = (unsigned)(step - steps->items);
			step->has_spoken |= step->streams[STEP_OUTPUT].end > 0;
			for (enum step_event event = STEP_OUTPUT; event <= STEP_ERROR; event++)
				if ((*line = take_line(&step->streams[event])))
					return event;
			if (step->running && has_ended(step)) {
				step->running = false;
				return STEP_ENDED;
			}
		}
	} while (move_bytes(steps, deadline));
	return STEP_TIMEOUT;
}

static void await_ends(struct steps *steps)
{
	int64_t deadline = clock_uptime() + TIME_TO_END;
	bool any_left;

	do {
		any_left = false;
		for_each_in(step, steps->items, steps->count) {
			for (size_t i = 0; i < ARRAY_SIZE(step->streams); i++)
				step->streams[i].start = step->streams[i].end;
			any_left |= step->srun && !has_ended(step);
		}
	} while (any_left && clock_uptime() < deadline && move_bytes(steps, deadline));
}

void steps_close(struct steps *steps, bool force)
{
	if (!steps->polled)
		return;
	for_each_in(step, steps->items, steps->count) {
		file_close(step->input);
		step->sent = step->size;
	}
	if (!force)
		await_ends(steps);
	for_each_in(step, steps->items, steps->count)
		if (step->srun && !has_ended(step))
			kill(step->srun, SIGTERM);
	await_ends(steps);
	for_each_in(step, steps->items, steps->count) {
		if (step->srun)
			(has_ended(step) ? child_collect : child_abandon)(step->srun);
		for (size_t i = 0; i < ARRAY_SIZE(step->streams); i++)
			file_close(step->streams[i].fd);
		free(step->orders);
	}
	file_close(steps->signals);
	sigprocmask(SIG_SETMASK, &steps->old_mask, NULL);
	free(steps->polled);
	steps->polled = NULL;
}
