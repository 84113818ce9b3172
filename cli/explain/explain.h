/* The parts of `ib-check explain`, beside the advice for a code. */
#pragma once

#include "check/check.h"
#include "cli/explain/advice.h"
#include "cli/view/status.h"
#include "cli/view/wording.h"

/* Prints each chosen node's findings, week and repair tickets, and then the advice for each code once. */
void explain_nodes(const struct status *status, FILE *out);

/* Whether the node's note has any link event or episode of the past week. */
bool week_has_any(const struct cluster_view *view, const struct slurm_node *node);

/* Prints them, oldest first, and then what will become of the node if that can be told. */
void week_print(const struct cluster_view *view, const struct status_node *member, FILE *out);

/*
 * Each prints a repair ticket if the finding is worth a technician's visit, unless its card or port is in the list
 * `visited`, to which it is then added. The check should have read the details.
 */
void repair_print_own(const struct check *check, const struct finding *finding, char visited[NOTE_SIZE], FILE *out);
void repair_print_published(const char *host, const struct node_finding *finding, char visited[NOTE_SIZE],
			    FILE *out);
