#include "drain_fixture.h"

int stop(void **state)
{
	cluster_stop();
	return 0;
}

void rounds(unsigned count)
{
	for (; count > 0; count--) {
		cluster.now += INTERVAL;
		for (size_t host = 0; host < cluster.count; host++)
			if (!cluster.table.nodes[host].powered_down)
				cluster_check(host, CALLER_HEALTH);
		cluster_finish_checks();
	}
}

void start(size_t count, const char *config)
{
	dice_seed(count);
	cluster_start(count, config);
	cluster.knows_switches = true;
	rounds(1);
}

void job_start(size_t host)
{
	cluster_check(host, CALLER_PROLOG);
	cluster_finish_checks();
}

void break_cables(size_t first, size_t last, enum cable cable)
{
	for (size_t host = first; host <= last; host++)
		cluster.hosts[host].cable = cable;
}

void bounce(size_t first, size_t last, int64_t times)
{
	for (size_t host = first; host <= last; host++)
		cluster.hosts[host].losses += times;
}

const char *drained(void)
{
	static char names[200];

	names[0] = '\0';
	for_each_node(node, &cluster.table)
		if (node->drained_by == BY_US)
			text_append(names, sizeof(names), "%s%s", names[0] ? " " : "", node->name);
	return names;
}

unsigned drain_count(void)
{
	unsigned count = 0;

	for_each_node(node, &cluster.table)
		count += node->drained_by == BY_US;
	return count;
}
