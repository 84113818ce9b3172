#include "policy/outage.h"

#include "util/macros.h"

/* A node's turns lie half of this apart, on average, for each node of the outage. */
#define SPAN_PER_NODE (80 * SECOND)

/* A node looks at least this often whether the outage is over, as its own fault may outlast the others'. */
#define LONGEST_WAIT (30 * MINUTE)

unsigned outage_nearer(unsigned distance)
{
	return distance * 2 / 3;
}

int64_t outage_wait(unsigned size, uint32_t chance)
{
	return size < OUTAGE_NEAREST ? 0 : 1 + chance % MIN(size * SPAN_PER_NODE, LONGEST_WAIT);
}

bool outage_is_turn(unsigned size, uint32_t chance)
{
	return size < OUTAGE_NEAREST || chance % (size * SPAN_PER_NODE) < LONGEST_WAIT;
}
