#include "model/link.h"

#include "util/array.h"

const struct counter_info link_counters[COUNTER_COUNT] = {
	[COUNTER_LINK_DOWNED] = { "link_downed", "link losses", 255, "link loss" },
	[COUNTER_SYMBOL] = { "symbol_error", "symbol errors", 65535, "symbol error" },
	[COUNTER_INTEGRITY] = { "local_link_integrity_errors", "integrity errors", 15, "integrity error" },
	[COUNTER_OVERRUN] = { "excessive_buffer_overrun_errors", "overrun errors", 15, "overrun error" },
	[COUNTER_RECOVERY] = { "link_error_recovery", "link recoveries", 255, "link recovery" },
	[COUNTER_RECEIVE] = { "port_rcv_errors", "receive errors", 65535, "receive error" },
};

const char *const link_layer_names[] = { "?", "InfiniBand", "Ethernet", "Unknown" };
const char *const link_state_names[] = { "?", "DOWN", "INIT", "ARMED", "ACTIVE" };
const char *const link_speed_names[] = { "?", "SDR", "DDR", "QDR", "FDR10", "FDR", "EDR", "HDR", "NDR", "XDR" };

const char *link_phys_state_name(unsigned phys_state)
{
	static const char *const names[] = {
		"?", "Sleep", "Polling", "Disabled", "Training", "LinkUp", "ErrorRecovery", "Test", "?", "Offline",
	};

	return names[phys_state < ARRAY_SIZE(names) ? phys_state : 0];
}

struct rate link_rate(unsigned lanes, enum speed speed)
{
	static const int64_t lane_mbps[] = { 0, 2500, 5000, 10000, 10000, 14000, 25000, 50000, 100000, 200000 };

	return lanes && speed ? (struct rate){ lanes * lane_mbps[speed], lanes, speed } : (struct rate){ 0 };
}

struct phrase link_gbps(int64_t mbps)
{
	return text_phrase("%g Gb/s", (double)mbps / 1000);
}

struct phrase link_rate_text(struct rate rate)
{
	return text_phrase("%uX %s %s", rate.lanes, link_speed_names[rate.speed], link_gbps(rate.mbps).text);
}

bool link_endangers_fabric(struct rate rate)
{
	return rate.lanes == 1 && rate.speed == SPEED_SDR;
}

int64_t link_rise(int64_t before, int64_t after)
{
	return before != COUNTER_UNREAD && after > before ? after - before : 0;
}
