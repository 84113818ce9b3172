/* What the command does with a judged subnet: its table, JSON and picture, their sums, and the drains. */
#pragma once

#include "cli/common/paint.h"
#include "cli/fabric/sweep_rules.h"

struct tally {
	unsigned adapters, switches, links;
	unsigned empty_ports; /* of switches */
	unsigned bad_links;   /* those with a fault above SEVERITY_INFO */
	unsigned changes;     /* in the cabling, likewise */
	unsigned active_ports, read_ports, ports_with_errors;
	const struct subnet_node *sm; /* the one at the manager's LID, or NULL */
	unsigned standbys;	      /* other ports that say they run one */
	int64_t watched;	      /* 0 if there was no watch */
};

struct tally fabric_tally(const struct sweep_verdict *verdict);

/* "missing-link", by enum change. */
extern const char *const fabric_changes[];

/* Whether any of the port's counters is above zero. */
bool fabric_tally_has_errors(const struct subnet_port *port);

/* Prints a judged subnet for people: what it holds, a line for each bad link, the counters that rose, a verdict. */
void fabric_table_print(const struct sweep_verdict *verdict, FILE *out);

/* Prints a judged subnet as one line of JSON. */
void fabric_json_print(const struct sweep_verdict *verdict, FILE *out);

/* Prints a judged subnet for Graphviz, with the bad links in red. */
void fabric_dot_print(const struct sweep_verdict *verdict, FILE *out);

/* Whether a host would be drained for a port that may only be coming up. */
bool fabric_drain_is_early(const struct sweep_verdict *verdict);

/* Gives each failing fault of a host its action, and logs it. */
void fabric_drain(const struct sweep_verdict *verdict, const struct config_file *file);
