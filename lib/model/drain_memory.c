#include "model/drain_memory.h"

const char *const why_in_service_names[IN_SERVICE_COUNT] = {
	"-", "first-failure", "observe", "max-drained", "fabric-event", "maintenance", "busy", "outage",
};
