/* The reports of a judged subnet, and the sums that they share. */
#pragma once

#include <stdio.h>

#include "cli/fabric/sweep_rules.h"
#include "output/paint.h"

struct tally {
	unsigned adapters, switches, links;
	unsigned empty_ports; /* of switches */
	unsigned bad_links;   /* those with a fault that is more than a note */
	unsigned changes;     /* in the cabling, likewise */
	unsigned active_ports, read_ports, ports_with_errors;
	const struct subnet_node *sm; /* the one at the manager's LID, or NULL */
	unsigned standbys;	      /* other ports that say they run one */
	int64_t watched;	      /* 0 if there was no watch */
};

struct tally fabric_tally(const struct sweep_verdict *verdict);

/* "missing-link"; NULL for CHANGE_NONE. */
const char *fabric_change_name(enum change change);

/* Whether any of the port's counters is above zero. */
bool fabric_tally_has_errors(const struct subnet_port *port);

/* Gives how far each of the port's counters rose in the watch. Returns whether any did. */
bool fabric_tally_rises(const struct sweep_verdict *verdict, const struct subnet_port *port,
			int64_t rises[COUNTER_COUNT]);

/* Prints a judged subnet for people: what it holds, a line for each bad link, the counters that rose, a verdict. */
void fabric_table_print(const struct sweep_verdict *verdict, const struct painter *painter);

/* Prints a judged subnet as one line of JSON. */
void fabric_json_print(const struct sweep_verdict *verdict, FILE *out);

/* Prints a judged subnet for Graphviz, with the bad links in red. Fails only for lack of memory. */
int fabric_dot_print(const struct sweep_verdict *verdict, FILE *out, struct error *error);
