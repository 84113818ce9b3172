/* The check's last stages: the node record, from which the plugin steers jobs, and the metrics. */
#pragma once

#include "check/check.h"

void node_record_make(struct check *check);

/* Saves both, if the check is Slurm's. If a later probe has saved its own meanwhile, the check takes that record.
 */
void node_record_save(struct check *check);
