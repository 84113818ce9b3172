#pragma once

#include "model/snapshot.h"

/* Says of each adapter whether it has the uverbs device through which programs reach it. */
void verbs_find_devices(int root, struct snapshot *snapshot);
