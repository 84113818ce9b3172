/* What the rules share while they judge one node. */
#pragma once

#include "model/history.h"
#include "rules/thresholds.h"

struct judging {
	const struct snapshot *snapshot;
	const struct history *history;
	const struct config *config;
	struct verdict *verdict;
};

/* How long an answer to a MAD is used, if the question is not asked again. */
#define QUERY_LIFE HOUR

/* Adds a finding at its code's default severity, and returns it for the rule to adjust. Use it by the macros. */
struct finding *judging_add(struct judging *judging, enum code code, const struct port *port,
			    const struct adapter *adapter, const char *subject, const char *format, ...)
	__attribute__((format(printf, 6, 7)));
#define judging_port(judging, code, port, ...) judging_add(judging, code, port, NULL, (port)->name, __VA_ARGS__)
#define judging_adapter(judging, code, adapter, ...)                                                               \
	judging_add(judging, code, NULL, adapter, (adapter)->name, __VA_ARGS__)

/* For what is not in the snapshot, and is taken to concern InfiniBand. An empty subject is the node. */
#define judging_other(judging, code, subject, ...) judging_add(judging, code, NULL, NULL, subject, __VA_ARGS__)

/* Adds a ruling as a finding. For a sound link it adds nothing, and returns NULL. */
struct finding *judging_rule(struct judging *judging, enum code code, const struct port *port,
			     struct ruling ruling);

/* Whether Off= names the code. */
bool judging_is_off(const struct judging *judging, enum code code);

/* What MADs have told of a port. */
const struct port_query *judging_query(const struct judging *judging, const struct port *port);

/* A port's finding of that code, or NULL. */
struct finding *judging_find(const struct judging *judging, const struct port *port, enum code code);

/* The gravest finding that touches a port, or NULL. Of equals, the one that a reason would name. */
struct finding *judging_worst_of(const struct judging *judging, const struct port *port);

/* The rules, by what they look at. */
void links_judge(struct judging *judging);
void devices_judge(struct judging *judging);
void counters_judge(struct judging *judging);
void firmware_judge(struct judging *judging);
void incidents_judge(struct judging *judging);

/* Takes in an adapter's counts of PCIe errors and its ACS. */
void incidents_remember_pcie(struct adapter_memory *memory, const struct adapter *adapter, int64_t now);

/* Takes in the kernel's new records, for adapters that the history already has. */
void incidents_remember_log(struct history *history, const struct snapshot *snapshot);

/* Adds to each finding's message the likely cause that the kernel has told of. */
void incidents_explain(struct judging *judging);

/* Takes in whether an ACTIVE port has its address and its IPoIB interfaces. */
void addresses_remember(struct port_memory *memory, const struct snapshot *snapshot, const struct port *port);

/* Judges an ACTIVE Ethernet port that has no IP address. */
void addresses_judge_roce(struct judging *judging, const struct port *port);

/* Judges whether a port still has the DHCP lease or the IPoIB interfaces that it had. */
void addresses_judge_kept(struct judging *judging, const struct port *port);

/* Whether the port is a virtual function's, above a card with no uplink left. */
bool links_has_no_uplink(const struct snapshot *snapshot, const struct port *port);

/* Whether the lines mean this port to be slower than others: it meets one Rate=, and another line asks for more. */
bool ports_lines_mean_it_slower(const struct config *config, const struct port *port);

/* Compares the ports with the Ports= lines, adds a failure for a shortfall, and marks the ports that they need. */
void ports_lines_judge(struct judging *judging, bool needed[MAX_PORTS], bool *all_met);

/* A copy of what events_log() compares, for the caller to clear. */
struct history events_copy(const struct history *history);

/* Adds the events between the two to the later one's log. The caller adds their times of day and their jobs. */
void events_log(const struct history *before, struct history *after, const struct link_limits *limits);
