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

#define FINDING_FORMAT __attribute__((format(printf, 4, 5)))

/* Each adds a finding at its code's default severity, and returns it for the rule to adjust. */
struct finding *judging_port(struct judging *judging, enum code code, const struct port *port, const char *format,
			     ...) FINDING_FORMAT;
struct finding *judging_adapter(struct judging *judging, enum code code, const struct adapter *adapter,
				const char *format, ...) FINDING_FORMAT;

/* Adds what a rule that the sweep shares has found of a port. Returns NULL, adding nothing, for SEVERITY_OFF. */
struct finding *judging_rule(struct judging *judging, enum code code, const struct port *port,
			     enum severity severity, const char *message);

/* For what is not in the snapshot; an empty subject is the node. It is taken to concern InfiniBand. */
struct finding *judging_other(struct judging *judging, enum code code, const char *subject, const char *format,
			      ...) FINDING_FORMAT;

/* What MADs have told of a port. */
const struct port_query *judging_query(const struct judging *judging, const struct port *port);

/* The gravest finding that touches a port, or NULL. Of equals, the one that a reason would name. */
struct finding *judging_worst_of(const struct judging *judging, const struct port *port);

/* The rules, by what they look at. */
void links_judge(struct judging *judging);
void devices_judge(struct judging *judging);
void counters_judge(struct judging *judging);
void queries_judge(struct judging *judging);

/* Fills in the verdict's queries from this check's, which may be NULL, and from the history. */
void queries_recall(struct judging *judging, const struct port_query *fresh);

/* Holds the ports to the Ports= lines, adding a failure for a shortfall, and says which ports the lines need. */
void ports_lines_judge(struct judging *judging, bool needed[MAX_PORTS], bool *all_met);
