/* What a judged subnet adds up to, as every report of it tells. */
#pragma once

#include "rules/sweep.h"

struct tally {
	unsigned adapters, switches, links;
	unsigned empty_ports; /* of switches */
	unsigned bad_links;   /* those with a fault that is more than a note */
	unsigned active_ports, read_ports, ports_with_errors;
	const struct subnet_node *sm; /* the one at the manager's LID, or NULL */
	unsigned standbys;	      /* other ports that say they run one */
	int64_t watched;	      /* 0 if there was no watch */
};

struct tally fabric_tally(const struct sweep_verdict *verdict);

/* Whether any of the port's counters is above zero. */
bool fabric_tally_has_errors(const struct subnet_port *port);

/* Gives how far each of the port's counters rose in the watch. Returns whether any did. */
bool fabric_tally_rises(const struct sweep_verdict *verdict, const struct subnet_port *port,
			int64_t rises[COUNTER_COUNT]);
