/* From what was seen to what it means. Pure: nothing here reads a device, a file or a clock. */
#pragma once

#include "config/config.h"
#include "model/history.h"

/* Takes a snapshot into the history, and logs there the link events that it shows. */
void rules_remember(struct history *history, const struct snapshot *snapshot, const struct config *config);

/* Takes the MAD queries of a snapshot's ports into a history that has taken in the snapshot. */
void rules_remember_queries(struct history *history, const struct snapshot *snapshot,
			    const struct port_query *queries, const struct config *config);

/* Judges a snapshot that the history has taken in. `queries` may be NULL. The verdict points into the snapshot. */
void rules_judge(const struct snapshot *snapshot, const struct port_query *queries, const struct history *history,
		 const struct config *config, struct verdict *verdict);

/*
 * A node has lost its fabric if a port that worked in the past week is now down, in INIT or gone, and it is left
 * with no usable port, or with fewer than Ports= asks for. Returns the failure of such a port, or NULL.
 */
const struct finding *rules_lost_fabric(const struct snapshot *snapshot, const struct history *history,
					const struct config *config, const struct verdict *verdict);

/* What Fail=, Warn= and Off= make of a finding's severity. A `fixed` one can only be lowered. */
enum severity rules_severity(const struct config *config, enum code code, enum severity severity, bool fixed);
