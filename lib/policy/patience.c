#include "policy/patience.h"

#include "util/macros.h"

bool patience_is_booting(int64_t uptime)
{
	return uptime < 5 * MINUTE;
}

int64_t patience_for(const struct verdict *verdict, const struct config *config, int64_t uptime)
{
	if (verdict->severity != SEVERITY_WARN && verdict->severity != SEVERITY_FAIL)
		return 0;

	/* A driver that is being loaded brings first the adapter, then its verbs device, then its link. */
	switch (verdict->findings[0].code) {
	case CODE_DOWN:
	case CODE_INIT:
	case CODE_ABSENT:
		return patience_is_booting(uptime) ? MAX(config->boot_wait, USUAL_WAIT) : USUAL_WAIT;
	case CODE_VERBS:
		return verdict->severity == SEVERITY_FAIL ? USUAL_WAIT : 0;
	default:
		return 0;
	}
}
