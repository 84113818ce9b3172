/* The check's stage beyond sysfs: which ports get MADs or a loopback message, and for how long. */
#include "check/check.h"

#include "probe/port_query.h"
#include "rules/rules.h"
#include "util/child.h"

#define JOB_TIME 180 /* for all of a job's start; with the time to end a child, within 200 ms */
#define THOROUGH_TIME (10 * SECOND)
#define LOOPBACK_TIME (20 * SECOND)

static const struct retry hurried = { 50, 2 }, unhurried = { 250, 3 };

/* Whether the port has a finding of that severity or worse, and of that code unless it is CODE_COUNT. */
static bool has_finding(const struct check *check, const struct port *port, enum code code, enum severity severity)
{
	for_each_finding(finding, check->verdict)
		if (finding->port == port && finding->severity >= severity &&
		    (code == CODE_COUNT || finding->code == code))
			return true;
	return false;
}

/* A job start asks again after a subnet manager that was silent, so that the warning ends with the silence. */
static bool wants_sm(const struct check *check, const struct port *port)
{
	return check->options.depth >= DEPTH_HEALTH || has_finding(check, port, CODE_NO_SM, SEVERITY_WARN);
}

static bool wants_mads(const struct check *check, const struct port *port)
{
	enum depth depth = check->options.depth;

	if (!check->options.query_port || !check->config.mads || !snapshot_takes_mads(check->snapshot, port) ||
	    (check->options.root && depth != DEPTH_DEEP))
		return false;
	if (depth == DEPTH_JOB)
		return check->mad_time < JOB_TIME &&
		       (has_finding(check, port, CODE_COUNT, SEVERITY_FAIL) || wants_sm(check, port));
	return depth >= DEPTH_HEALTH;
}

/*
 * To count a switch's hosts takes a query for each of its ports. So a health check does it when the number is not
 * known, when the link has come up, and then once an hour. `memory` may be NULL.
 */
static bool wants_hosts(const struct port_memory *memory, int64_t now)
{
	return memory && (!memory->remote.hosts || !memory->link.samples.last.at ||
			  memory->link.samples.last.at / HOUR != now / HOUR);
}

static bool wants_loopback(const struct check *check, const struct port *port)
{
	return check->options.depth == DEPTH_DEEP && !check->options.root && snapshot_is_live(port) &&
	       !port->lacks_ip && snapshot_adapter_of(check->snapshot, port)->verbs == VERBS_USABLE;
}

/* A job start asks only about a link that fails, so this judges the node to see. */
static bool is_wanted(struct check *check)
{
	/* An adapter that has not answered the probe would make one more process hang. */
	if (check->snapshot->trouble[0])
		return false;
	if (check->options.depth == DEPTH_JOB)
		rules_judge(check->snapshot, NULL, &check->history, &check->config, check->verdict);
	for_each_port(port, check->snapshot)
		if (wants_mads(check, port) || wants_loopback(check, port))
			return true;
	return false;
}

static void send_mads(void *context)
{
	const struct check *check = context;
	bool thorough = check->options.depth >= DEPTH_HEALTH;
	struct port_request request = {
		.root = check->options.root,
		.counters = thorough,
		.retry = thorough ? unhurried : hurried,
		.sm_retry = thorough ? SM_RETRY : hurried,
	};

	for_each_port(port, check->snapshot) {
		struct port_query *query = &check->queries[port - check->snapshot->ports];

		if (!wants_mads(check, port))
			continue;
		request.device = snapshot_adapter_of(check->snapshot, port)->name;
		request.port = port->number;
		request.sm = wants_sm(check, port);
		request.hosts = thorough && wants_hosts(history_of_port(&check->history, check->snapshot, port),
							check->history.lifetime.now);
		check->options.query_port(&request, query);

		/* Rails mostly share a subnet manager, and eight full waits would outlast the health check. */
		if (query->sm == TEST_FAILED && query->sm_lid)
			request.sm_retry = request.retry;
	}
}

static void send_loopbacks(void *context)
{
	const struct check *check = context;

	for_each_port(port, check->snapshot)
		if (wants_loopback(check, port))
			check->options.loopback(snapshot_adapter_of(check->snapshot, port)->name, port->number,
						&check->queries[port - check->snapshot->ports]);
}

void mad_query_run(struct check *check)
{
	if (!is_wanted(check))
		return;

	/* A subnet manager is waited for over seconds, in which job starts must be free to probe. */
	if (check->options.depth >= DEPTH_HEALTH)
		probe_lock_release(check);
	int64_t start = clock_uptime();
	int64_t limit = check->options.depth == DEPTH_JOB ? JOB_TIME - check->mad_time : THOROUGH_TIME;

	check->queries = child_share(MAX_PORTS * sizeof(*check->queries));
	if (!check->queries)
		return;
	child_run_silent(send_mads, check, start + limit);
	check->mad_time += clock_uptime() - start;
	if (check->options.depth == DEPTH_DEEP)
		child_run_silent(send_loopbacks, check, clock_uptime() + LOOPBACK_TIME);
	node_history_take_queries(check);
}
