#include "policy/cap.h"

#include "util/macros.h"

unsigned cap_limit(const struct cap *cap, const struct census *census)
{
	return MAX(cap->least, (unsigned)((uint64_t)census->nodes * cap->share / 100000));
}

enum cap_ruling cap_rule(const struct cap *cap, const struct census *census)
{
	unsigned limit = cap_limit(cap, census);

	if (census->others < limit)
		return CAP_KEEP;
	return census->ahead < limit ? CAP_WAIT : CAP_UNDO;
}
