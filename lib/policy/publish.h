/* What a node publishes in its Comment, and when. It is the last stage of the drain rule. */
#pragma once

#include "policy/drain.h"

/* Whether the node has something to tell that it has not told. Only the health check renews a stamp. */
bool publish_is_due(const struct drain *drain);

/* Reads the node afresh and replaces its note, if that is due or the note is no longer there. */
enum drain_step publish_note(struct drain *drain);
