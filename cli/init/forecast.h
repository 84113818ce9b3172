/* What would become of a node under the lines that init writes. */
#pragma once

#include "cli/init/profile.h"

/* Whether the node, as it is now, would fail under its standard's lines. */
bool forecast_fails(const struct profile *node);
