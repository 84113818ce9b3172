/* What the rules share while they judge one node. */
#pragma once

#include "rules/rules.h"

struct judging {
	const struct snapshot *snapshot;
	const struct history *history;
	const struct config *config;
	struct verdict *verdict;
};

/* How long what the fabric said holds, if it is not asked again. */
#define QUERY_LIFE HOUR

/*
 * Adds a finding at its code's default severity, and returns it for the rule to adjust. This form is for what is
 * not in the snapshot, and is taken to concern InfiniBand. An empty subject is the node.
 */
struct finding *judging_other(struct judging *judging, enum code code, const char *subject, const char *format, ...)
	__attribute__((format(printf, 4, 5)));

/* The same for a port or an adapter. */
#define judging_port(judging, code, port, ...)                                                                     \
	judging_about_port(judging, port, judging_other(judging, code, (port)->name, __VA_ARGS__))
#define judging_adapter(judging, code, adapter, ...)                                                               \
	judging_about_adapter(judging, adapter, judging_other(judging, code, (adapter)->name, __VA_ARGS__))
struct finding *judging_about_port(const struct judging *judging, const struct port *port, struct finding *finding);
struct finding *judging_about_adapter(const struct judging *judging, const struct adapter *adapter,
				      struct finding *finding);

/* Adds what a rule that the sweep shares has found of a port. Returns NULL, adding nothing, for SEVERITY_OFF. */
struct finding *judging_rule(struct judging *judging, enum code code, const struct port *port,
			     enum severity severity, const char *message);

/* What MADs have told of a port. */
const struct port_query *judging_query(const struct judging *judging, const struct port *port);

/* The gravest finding that touches a port, or NULL. Of equals, the one that a reason would name. */
struct finding *judging_worst_of(const struct judging *judging, const struct port *port);

/* The rules, by what they look at. */
void links_judge(struct judging *judging);
void devices_judge(struct judging *judging);
void counters_judge(struct judging *judging);
void queries_judge(struct judging *judging);
void firmware_judge(struct judging *judging);
void incidents_judge(struct judging *judging);

/* Takes in an adapter's counts of PCIe errors and its ACS. */
void incidents_remember_pcie(struct adapter_memory *memory, const struct adapter *adapter, int64_t now);

/* Takes in the kernel's new records, for adapters that the history already has. */
void incidents_remember_log(struct history *history, const struct kernel_log *log);

/* Adds to each finding's message the likely cause that the kernel has told of. */
void incidents_explain(struct judging *judging);

/* Takes in whether an ACTIVE port has its address and its IPoIB interfaces. */
void addresses_remember(struct port_memory *memory, const struct snapshot *snapshot, const struct port *port);

/* Judges an ACTIVE Ethernet port that has no IP address. */
void addresses_judge_roce(struct judging *judging, const struct port *port);

/* Judges one whose only address is self-assigned. */
void addresses_judge_lease(struct judging *judging, const struct port *port);

/* Judges the IPoIB interfaces of an ACTIVE InfiniBand port. */
void addresses_judge_ipoib(struct judging *judging, const struct port *port);

/* Judges the links below an ACTIVE port. Returns whether it has lost any. */
bool members_judge(struct judging *judging, const struct port *port);

/* Whether the port is a virtual function's, above a card with no uplink left. */
bool members_are_all_down(const struct snapshot *snapshot, const struct port *port);

/* Fills in the verdict's queries from this check's, which may be NULL, and from the history. */
void queries_recall(struct judging *judging, const struct port_query *fresh);

/* Holds the ports to the Ports= lines, adding a failure for a shortfall, and says which ports the lines need. */
void ports_lines_judge(struct judging *judging, bool needed[MAX_PORTS], bool *all_met);
