#include "policy/link_wait.h"

#include "util/macros.h"

bool link_wait_is_booting(int64_t uptime)
{
	return uptime < 5 * MINUTE;
}

int64_t link_wait_for(const struct verdict *verdict, const struct config *config, int64_t uptime)
{
	if (verdict->severity != SEVERITY_WARN && verdict->severity != SEVERITY_FAIL)
		return 0;

	/* A driver that is being loaded brings first the adapter, then its verbs device, then its link. */
	switch (verdict->findings[0].code) {
	case CODE_DOWN:
	case CODE_INIT:
	case CODE_ABSENT:
		return link_wait_is_booting(uptime) ? MAX(config->boot_wait, LINK_WAIT) : LINK_WAIT;
	case CODE_VERBS:
		return verdict->severity == SEVERITY_FAIL ? LINK_WAIT : 0;
	default:
		return 0;
	}
}
