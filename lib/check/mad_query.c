#include "check/mad_query.h"

#include <string.h>

#include "fabric/port_query.h"
#include "probe/subprocess.h"
#include "util/child.h"

#define JOB_TIME 180 /* for all of a job's start; with the time to end a child, within 200 ms */
#define THOROUGH_TIME (10 * SECOND)
#define LOOPBACK_TIME (20 * SECOND)

static const struct retry hurried = { 50, 2 }, unhurried = { 250, 3 };

struct subject {
	char port[NAME_SIZE];
	enum state state;
	bool ask_fabric, loop_back;
	struct port_request request;
	struct port_query query;
};

struct inquiry {
	const struct check_options *options;
	unsigned count;
	struct subject subjects[MAX_PORTS];
};

static bool is_failing(const struct check *check, const struct port *port)
{
	for_each_finding(finding, check->verdict)
		if (finding->port == port && finding->severity == SEVERITY_FAIL)
			return true;
	return false;
}

/*
 * A job asks after a manager that was silent, so that the warning ends with the
 * silence and not a health check later.
 */
static bool doubts_sm(const struct check *check, const struct port *port)
{
	for_each_finding(finding, check->verdict)
		if (finding->port == port && finding->code == CODE_NO_SM && finding->severity >= SEVERITY_WARN)
			return true;
	return false;
}

static bool wants_fabric(const struct check *check, const struct port *port)
{
	enum depth depth = check->options.depth;

	if (!check->config.mads || !port_query_is_possible(check->snapshot, port) ||
	    (check->options.root && depth != DEPTH_DEEP))
		return false;
	if (depth == DEPTH_JOB)
		return check->asking_time < JOB_TIME && (is_failing(check, port) || doubts_sm(check, port));
	return depth >= DEPTH_HEALTH;
}

static bool wants_loopback(const struct check *check, const struct port *port)
{
	return check->options.depth == DEPTH_DEEP && !check->options.root && snapshot_is_live(port) &&
	       !port->lacks_ip && snapshot_adapter_of(check->snapshot, port)->verbs == VERBS_USABLE;
}

static void plan_port(const struct check *check, const struct port *port, struct subject *subject)
{
	bool thorough = check->options.depth >= DEPTH_HEALTH;

	text_copy(subject->port, sizeof(subject->port), port->name);
	subject->state = port->state;
	subject->ask_fabric = wants_fabric(check, port);
	subject->loop_back = wants_loopback(check, port);
	subject->request = (struct port_request){
		.port = port->number,
		.sm = thorough || doubts_sm(check, port),
		.counters = thorough,
		.retry = thorough ? unhurried : hurried,
		.sm_retry = thorough ? SM_RETRY : hurried,
	};
	text_copy(subject->request.device, NAME_SIZE, snapshot_adapter_of(check->snapshot, port)->name);
}

/* Returns NULL if there is nothing to ask. */
static struct inquiry *plan(const struct check *check)
{
	struct inquiry *inquiry = NULL;

	/* An adapter that has not answered the probe would hold up one more process. */
	if (check->snapshot->trouble[0])
		return NULL;
	for_each_port(port, check->snapshot) {
		if (!wants_fabric(check, port) && !wants_loopback(check, port))
			continue;
		if (!inquiry && !(inquiry = child_share(sizeof(*inquiry))))
			return NULL;
		inquiry->options = &check->options;
		plan_port(check, port, &inquiry->subjects[inquiry->count++]);
	}
	return inquiry;
}

static void ask_fabric(void *context)
{
	struct inquiry *inquiry = context;
	bool waited = false;

	for (struct subject *subject = inquiry->subjects; subject < inquiry->subjects + inquiry->count; subject++) {
		struct port_request *request = &subject->request;

		if (!subject->ask_fabric ||
		    port_query_is_multi_plane(inquiry->options->root, request->device, request->port))
			continue;

		/* Rails mostly share a manager, and eight full waits for it would outlast the health check. */
		if (waited)
			request->sm_retry = request->retry;
		port_query_run(request, &subject->query);
		waited |= subject->query.sm == TEST_FAILED && subject->query.sm_lid;
	}
}

static void loop_back(void *context)
{
	struct inquiry *inquiry = context;

	for (struct subject *subject = inquiry->subjects; subject < inquiry->subjects + inquiry->count; subject++)
		if (subject->loop_back)
			inquiry->options->loop_back(subject->request.device, subject->request.port,
						    &subject->query);
}

/* Returns whether the fabric told anything. */
static bool ask(struct inquiry *inquiry, struct check *check)
{
	int64_t start = clock_uptime();
	bool answered = false;

	subprocess_run(ask_fabric, inquiry,
		       start + (check->options.depth == DEPTH_JOB ? JOB_TIME - check->asking_time : THOROUGH_TIME));
	check->asking_time += clock_uptime() - start;
	if (check->options.depth == DEPTH_DEEP)
		subprocess_run(loop_back, inquiry, clock_uptime() + LOOPBACK_TIME);
	for (unsigned i = 0; i < inquiry->count; i++)
		answered |= inquiry->subjects[i].query.answered;
	return answered;
}

/* Answers from before a port changed its state are about a link that is no more. */
static void apply(struct snapshot *snapshot, const void *context)
{
	const struct inquiry *inquiry = context;

	for (const struct subject *subject = inquiry->subjects; subject < inquiry->subjects + inquiry->count;
	     subject++)
		for (struct port *port = snapshot->ports; port < snapshot->ports + snapshot->port_count; port++)
			if (port->state == subject->state && strcmp(port->name, subject->port) == 0)
				port->query = subject->query;
}

/*
 * A subnet manager is waited for over seconds, in which no job start may be kept from its own probe. So the fabric
 * is asked between two looks: the first says which ports to ask, and the second takes in the answers.
 */
int inquiry_make(struct check *check, struct error *error)
{
	bool thorough = check->options.depth >= DEPTH_HEALTH;
	struct inquiry *inquiry = plan(check);
	int result = 0;

	if (!inquiry)
		return 0;
	if (thorough)
		check_release(check);
	if (ask(inquiry, check) || thorough)
		result = check_look(check, &(struct amendment){ apply, inquiry }, error);
	child_unshare(inquiry, sizeof(*inquiry));
	return result;
}
