#include "cli/pingpong/task.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "drain/drainer.h"
#include "util/child.h"
#include "util/file.h"
#include "util/worker.h"

#define WHOLE_NODE (-1)
#define CACHE_REFRESH (SECOND / 2)

struct task {
	const struct check_result *check;
	const struct check_options *options;
	bool in_job;
	unsigned count;
	struct {
		const struct port *port;
		pid_t pid;
		int socket; /* -1 if it has no process, or no longer */
	} ports[MAX_PORTS];
};

/* One write for each line, so that srun keeps it whole. */
__attribute__((format(printf, 3, 4))) static void say(const struct task *task, int port, const char *format, ...)
{
	char text[LINE_SIZE - NODE_NAME_SIZE - sizeof(LINE_MARK " 1024 ")], index[16] = "-";
	va_list args;

	va_start(args, format);
	text_format_clean(text, sizeof(text), format, args);
	va_end(args);
	if (port != WHOLE_NODE)
		text_format(index, sizeof(index), "%d", port);
	fprintf(stdout, LINE_MARK " %s %s %s\n", task->check->record->node, index, text);
	fflush(stdout);
}

static void say_as_trouble(const struct task *task, int port, const char *verb, const struct trouble *trouble)
{
	char answer[LINE_SIZE];

	protocol_format_trouble(answer, verb, trouble);
	if (trouble->severity != SEVERITY_OFF)
		say(task, port, "%s", answer);
}

static void say_trouble(const struct task *task, int port, enum code code, enum severity severity,
			const char *message)
{
	struct trouble trouble = { 0 };

	testbed_set_trouble(&trouble, code, severity, severity == SEVERITY_FAIL, "%s", message);
	say_as_trouble(task, port, "trouble", &trouble);
}

/* Lost links and errors are the past, which the traffic is there to overrule. */
static void say_own_check(const struct task *task, const struct verdict *verdict)
{
	struct trouble trouble = { 0 };

	for_each_finding(finding, verdict)
		if (finding->severity >= SEVERITY_UNKNOWN && !testbed_is_past(finding->code))
			testbed_set_trouble(&trouble, finding->code, finding->severity, false, "%s %s",
					    verdict_subject(finding->subject), finding->message);
	say_as_trouble(task, WHOLE_NODE, "check", &trouble);
}

/* The address is the switches from the top down and then the node, with dots between. */
static void say_hello(const struct task *task)
{
	const char *address = getenv("SLURM_TOPOLOGY_ADDR");
	const char *pattern = getenv("SLURM_TOPOLOGY_ADDR_PATTERN");
	const char *top = "", *leaf = "";

	for (; address && pattern && strchr(pattern, '.') && strchr(address, '.');
	     pattern = strchr(pattern, '.') + 1) {
		top = top[0] ? top : address;
		leaf = address;
		address = strchr(address, '.') + 1;
	}
	say(task, WHOLE_NODE, "hello " IB_CHECK_VERSION " %.*s.%.*s", (int)strcspn(top, "."), top,
	    (int)strcspn(leaf, "."), leaf);
}

/* What the check found that rules out any traffic, or NULL. That on a 1X SDR link can stall the whole fabric. */
static const struct finding *find_obstacle(const struct check_result *check, const struct port *port)
{
	for_each_finding(finding, check->verdict)
		if (verdict_touches(finding, check->snapshot, port) &&
		    (finding->code == CODE_VERBS || finding->code == CODE_HUNG ||
		     (finding->code == CODE_NARROW && link_endangers_fabric(port->rate))))
			return finding;
	return NULL;
}

static void choose_ports(struct task *task)
{
	const struct snapshot *snapshot = task->check->snapshot;
	const char *names[MAX_PORTS];
	bool wanted[MAX_PORTS];

	for (unsigned i = 0; i < snapshot->port_count; i++) {
		const struct port *port = &snapshot->ports[i];
		enum use use = task->check->verdict->uses[i];
		bool is_hung = port->role == ROLE_JUDGED && port->state == STATE_UNREAD &&
			       find_obstacle(task->check, port);

		names[i] = port->name;
		wanted[i] = (use == USE_GOOD || use == USE_FAILING || is_hung) &&
			    (!task->check->steering->avoid[i] || (!task->in_job && !port->is_excluded));
	}
	job_settings_choose(environ, names, wanted, snapshot->port_count);
	for (unsigned i = 0; i < snapshot->port_count; i++)
		if (wanted[i])
			task->ports[task->count++].port = &snapshot->ports[i];
}

/* The process keeps none of Slurm's pipes, so that the step can end without it. */
static void start_process(struct task *task, int index, const char *device, const struct rc_settings *settings)
{
	int ends[2] = { -1, -1 };
	pid_t pid = socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) < 0 ? -1 : fork();

	if (pid == 0) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		child_drop_descriptors(ends[1], -1);
		port_process_serve(ends[1], device, task->ports[index].port->number, settings);
		_exit(EXIT_SUCCESS);
	}
	file_close(ends[1]);
	task->ports[index].pid = pid;
	task->ports[index].socket = pid > 0 ? ends[0] : -1;
	if (pid < 0) {
		file_close(ends[0]);
		say_trouble(task, index, CODE_UNREADABLE, SEVERITY_UNKNOWN,
			    "was not tested, as no process could be started");
	}
}

static void introduce_port(struct task *task, int index, const struct rc_settings *settings)
{
	const struct port *port = task->ports[index].port;
	const struct adapter *adapter = snapshot_adapter_of(task->check->snapshot, port);
	const struct finding *obstacle = find_obstacle(task->check, port);
	const struct remote_port *remote =
		&task->check->verdict->queries[port - task->check->snapshot->ports].remote;
	char name[NAME_SIZE];

	text_copy(name, sizeof(name), port->name);
	for (char *blank = name; (blank = strchr(blank, ' '));)
		*blank = '_';
	say(task, index, "port %s %d %" PRId64 " %u %u %s", name, port->layer, port->rate.mbps, adapter->model,
	    remote->port, remote->name);
	task->ports[index].socket = -1;
	if (obstacle)
		say_trouble(task, index, obstacle->code, SEVERITY_FAIL, obstacle->message);
	else
		start_process(task, index, adapter->name, settings);
}

static void end_process(struct task *task, int index)
{
	if (task->ports[index].socket < 0)
		return;
	close(task->ports[index].socket);
	task->ports[index].socket = -1;
	child_abandon(task->ports[index].pid);
}

static void relay_answer(struct task *task, int index, int64_t deadline)
{
	char answer[LINE_SIZE] = "";

	if (child_await(task->ports[index].socket, deadline) < 0) {
		text_format(answer, sizeof(answer), "has not returned from a call to libibverbs in %s",
			    text_span(ORDER_LIMIT).text);
		say_trouble(task, index, CODE_HUNG, SEVERITY_FAIL, answer);
		end_process(task, index);
	} else if (recv(task->ports[index].socket, answer, sizeof(answer) - 1, 0) <= 0) {
		say_trouble(task, index, CODE_UNREADABLE, SEVERITY_UNKNOWN,
			    "was not tested to the end, as its process died");
		end_process(task, index);
	} else if (strcmp(answer, "idle") != 0) {
		say(task, index, "%s", answer);
		if (text_after(answer, "trouble "))
			end_process(task, index);
	}
}

static void relay_answers(struct task *task, int64_t longer)
{
	int64_t deadline = clock_uptime() + ORDER_LIMIT + longer;

	for (int i = 0; i < (int)task->count; i++)
		if (task->ports[i].socket >= 0)
			relay_answer(task, i, deadline);
	say(task, WHOLE_NODE, "done");
}

static void pass_order(const struct task *task, int64_t index, const char *order)
{
	if (index >= 0 && index < task->count && task->ports[index].socket >= 0)
		send(task->ports[index].socket, order, strlen(order), MSG_NOSIGNAL);
}

/* mlx5 may answer for its CRC errors from a cache, which it refreshes only after the read. */
static int run_check(const struct task *task, struct check *check, struct error *error)
{
	check->config.timeout = MIN(check->config.timeout, ORDER_LIMIT);
	if (check_run(check, error) < 0)
		return -1;
	for_each_port(port, check->snapshot)
		if (port->crc_errors && !task->in_job) {
			clock_sleep(CACHE_REFRESH);
			return check_run(check, error);
		}
	return 0;
}

static void compare_counters(const struct task *task)
{
	struct check check;
	struct error error;

	check_open(&check, task->options, &error);
	if (run_check(task, &check, &error) == 0) {
		struct check_result after = check_result(&check);

		say_own_check(task, after.verdict);
		for (int i = 0; i < (int)task->count; i++) {
			struct trouble trouble = { 0 };

			if (task->ports[i].socket >= 0)
				counters_compare(task->check, &after, task->ports[i].port, &check.config.limits,
						 &trouble);
			say_as_trouble(task, i, "counters", &trouble);
		}
	} else {
		say_trouble(task, WHOLE_NODE, CODE_UNREADABLE, SEVERITY_UNKNOWN, error.text);
	}
	check_close(&check);
	say(task, WHOLE_NODE, "done");
}

/* Any text but a finding's summary is a pass. A health check follows, so that the node's note is up to date. */
static void record_result(const struct task *task, const char *summary)
{
	struct node_finding finding = { 0 };
	char name[sizeof("SLURMD_NODENAME=") + NODE_NAME_SIZE];
	struct check check;
	struct error error;

	finding.severity = reason_read_finding(summary, &finding) ? SEVERITY_FAIL : SEVERITY_INFO;
	check_open(&check, task->options, &error);
	text_format(name, sizeof(name), "SLURMD_NODENAME=%s", check.node);
	if (node_history_add_test(&check, &finding, &error) < 0 ||
	    worker_run(WORKER_COMMAND(WORKER_HEALTH), (char *[]){ name, NULL }, ORDER_LIMIT, NULL, &error) < 0)
		fprintf(stderr, "ib-check: %s: the test is not in its note: %s\n", check.node, error.text);
	check_close(&check);
}

static void take_order(struct task *task, char *line)
{
	const char *node = protocol_next_word(&line);

	if (strcmp(node, "*") == 0 && strcmp(line, "counters") == 0) {
		compare_counters(task);
	} else if (strcmp(node, "*") == 0) {
		for (unsigned i = 0; i < task->count; i++)
			pass_order(task, i, line);
		relay_answers(task, text_after(line, "send ") ? text_id(strrchr(line, ' ') + 1) : 0);
	} else if (strcmp(node, task->check->record->node) == 0) {
		int64_t index = protocol_next_number(&line, 10);

		if (text_after(line, "record ") && !task->in_job)
			record_result(task, line + strlen("record "));
		else
			pass_order(task, index, line);
	}
}

static void introduce_node(struct task *task)
{
	const struct snapshot *snapshot = task->check->snapshot;
	const char *trouble = NULL; /* why the node can offer no port at all */
	struct rc_settings settings;
	struct error error;

	if (job_settings_import(false, &error) < 0 || job_settings_read(environ, &settings, &error) < 0)
		trouble = error.text;
	else if (!snapshot->listed)
		trouble = snapshot->trouble[0] ? snapshot->trouble : "its ports could not be listed";
	else
		choose_ports(task);
	say_hello(task);
	say(task, WHOLE_NODE, "job %u", text_id(getenv("SLURM_JOB_ID")));
	say(task, WHOLE_NODE, "ports %u", task->count);
	if (trouble)
		say_trouble(task, WHOLE_NODE, CODE_UNREADABLE, SEVERITY_UNKNOWN, trouble);
	if (!task->in_job)
		say_own_check(task, task->check->verdict);
	for (int i = 0; i < (int)task->count; i++)
		introduce_port(task, i, &settings);
	relay_answers(task, 0);
}

/*
 * Root's test has the whole node. But Slurm's cgroups keep a task from adapters that are a GRES, and without a job
 * it gets one core. So the work goes on in a child outside them. The task stays, and the child ends with it.
 */
static void take_whole_node(void)
{
	static const char *const roots[] = { "/sys/fs/cgroup", "/sys/fs/cgroup/cpuset", "/sys/fs/cgroup/devices" };
	pid_t child = fork();
	cpu_set_t all;
	int status;

	if (child > 0)
		_exit(waitpid(child, &status, 0) == child && status == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
	if (child < 0)
		return;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	for (size_t i = 0; i < ARRAY_SIZE(roots); i++) {
		int fd = open(file_path(roots[i], "cgroup.procs").text, O_WRONLY | O_CLOEXEC);

		if (fd >= 0)
			dprintf(fd, "%d", getpid());
		file_close(fd);
	}
	memset(&all, UINT8_MAX, sizeof(all));
	sched_setaffinity(0, sizeof(all), &all);
}

int task_serve(struct check *check, struct error *error)
{
	const char *kind = getenv(TASK_VARIABLE);
	struct task task = { .options = &check->options, .in_job = !kind || strcmp(kind, TASK_OUTSIDE) != 0 };
	char line[LINE_SIZE];

	if (!task.in_job) {
		take_whole_node();
		check->options.depth = DEPTH_HEALTH;
	}
	if (run_check(&task, check, error) < 0)
		return -1;
	struct check_result checked = check_result(check);

	task.check = &checked;
	drainer_mark_under_test(checked.record->node);
	introduce_node(&task);
	while (fgets(line, sizeof(line), stdin)) {
		line[strcspn(line, "\n")] = '\0';
		take_order(&task, line);
	}
	for (int i = 0; i < (int)task.count; i++)
		end_process(&task, i);
	return 0;
}
