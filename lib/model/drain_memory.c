#include "model/drain_memory.h"

const char *const drain_withheld_names[WITHHELD_COUNT] = {
	"-", "first-failure", "observe", "max-drained", "fabric-event", "maintenance", "busy", "outage",
};
