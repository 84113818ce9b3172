/* From what was seen to what it means. Pure: nothing here reads a device, a file or a clock. */
#pragma once

#include "config/config.h"
#include "model/history.h"
#include "model/verdict.h"

/* Takes a snapshot into the history. */
void rules_remember(struct history *history, const struct snapshot *snapshot);

/* Gives a snapshot that the history has taken in the answers that still hold, where it has none of its own. */
void rules_recall(const struct history *history, const struct config *config, struct snapshot *snapshot);

/* Judges a snapshot that the history has taken in. The verdict points into the snapshot. */
void rules_judge(const struct snapshot *snapshot, const struct history *history, const struct config *config,
		 struct verdict *verdict);
