/* The words and numbers that describe one link. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "util/text.h"

enum layer {
	LAYER_UNREAD,
	LAYER_INFINIBAND, /* Omni-Path says this too */
	LAYER_ETHERNET,
	LAYER_OTHER, /* EFA */
};

/* Numbered as in sysfs and in PortInfo. */
enum state {
	STATE_UNREAD,
	STATE_DOWN,
	STATE_INIT,
	STATE_ARMED,
	STATE_ACTIVE,
};

#define PHYS_LINK_UP 5
#define FIRST_MULTICAST_LID 0xc000

enum speed {
	SPEED_UNKNOWN,
	SPEED_SDR,
	SPEED_DDR,
	SPEED_QDR,
	SPEED_FDR10,
	SPEED_FDR,
	SPEED_EDR,
	SPEED_HDR,
	SPEED_NDR,
	SPEED_XDR,
};

/* All zero when unread. */
struct rate {
	int64_t mbps;
	unsigned lanes;
	enum speed speed;
};

enum counter {
	COUNTER_LINK_DOWNED,
	COUNTER_SYMBOL,
	COUNTER_INTEGRITY,
	COUNTER_OVERRUN,
	COUNTER_RECOVERY,
	COUNTER_RECEIVE,
	COUNTER_COUNT,
};

#define COUNTER_UNREAD (-1)

/* Counters of a port's retries. The peer may be the cause, so they give link events and no finding. */
enum retry_counter {
	RETRY_EXHAUSTED,
	RETRY_TIMEOUTS,
	RETRY_RETRANSMITS,
	RETRY_COUNT,
};

struct counter_info {
	const char *file; /* under counters/ in sysfs */
	const char *noun; /* plural */
	int64_t ceiling;  /* where it sticks */
	const char *singular;
};

extern const struct counter_info link_counters[COUNTER_COUNT];

extern const char *const link_layer_names[];
extern const char *const link_state_names[];
extern const char *const link_speed_names[];

/* The name of a physical state as sysfs and PortInfo number them: "Polling", "Disabled", "LinkUp". */
const char *link_phys_state_name(unsigned phys_state);

/* The rate of a link of that width and speed; all zero if either is unknown. */
struct rate link_rate(unsigned lanes, enum speed speed);

/* "2.5 Gb/s" */
struct phrase link_gbps(int64_t mbps);

/* "1X SDR 2.5 Gb/s" */
struct phrase link_rate_text(struct rate rate);

/* One job across such a link and a good one can overload the subnet manager and stall the whole fabric. */
bool link_endangers_fabric(struct rate rate);

/* How far a counter rose between two readings: 0 if either is unread, or if it was reset. */
int64_t link_rise(int64_t before, int64_t after);
