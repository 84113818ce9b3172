#include "cli/pingpong/turns.h"

#include "util/macros.h"

static bool is_taken(const struct job_port *port, unsigned round, unsigned turn)
{
	const struct job_node *node = port->node;

	for (const struct job_port *other = node->ports; other < node->ports + node->port_count; other++)
		if (other->trials[round].turn == turn &&
		    (!port->trials[round].in_ring || !other->trials[round].in_ring ||
		     (port->bus && other->bus == port->bus)))
			return true;
	return false;
}

unsigned turns_assign(struct testbed *testbed, unsigned round)
{
	unsigned last = 0;

	for (unsigned i = 0; i < testbed->port_count; i++) {
		struct job_port *port = testbed->ports[i];
		struct trial *trial = &port->trials[round];
		unsigned turn = 1;

		if (!trial->partner || trial->turn)
			continue;
		while (is_taken(port, round, turn) || is_taken(trial->partner, round, turn))
			turn++;
		trial->turn = trial->partner->trials[round].turn = turn;
		last = MAX(last, turn);
	}
	return last;
}
