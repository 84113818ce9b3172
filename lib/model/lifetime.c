#include "model/lifetime.h"

bool lifetime_advance(struct lifetime *lifetime, const struct moment *moment)
{
	int64_t passed = clock_between(&lifetime->read_at, moment);

	lifetime->now += passed < 0 ? moment->uptime : passed;
	lifetime->read_at = *moment;
	return passed < 0;
}
