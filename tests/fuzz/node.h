/* A small node, so that what a parser lets through also meets the rules. */
#pragma once

#include "fuzz.h"
#include "rules/rules.h"

static inline void node_judge(const struct config *config, struct history *history)
{
	static struct verdict verdict;
	static struct snapshot snapshot = {
		.taken = { "boot", HOUR },
		.listed = true,
		.adapter_count = 1,
		.port_count = 2,
		.adapters = { { .name = "mlx5_0", .pci = "0000:01:00.0", .model = 1, .port_count = 2 } },
		.ports = {
			{ "mlx5_0:1", .number = 1, .layer = LAYER_INFINIBAND, .state = STATE_ACTIVE,
			  .rate = { 400000, 4, SPEED_NDR }, .counters = { 4, 900, 15, 0, 30, 7 } },
			{ "mlx5_0:2", .number = 2, .layer = LAYER_INFINIBAND, .state = STATE_DOWN },
		},
	};

	rules_remember(history, &snapshot, config);
	rules_judge(&snapshot, NULL, history, config, &verdict);
	for_each_finding(finding, &verdict) {
		fuzz_require_clean(finding->subject);
		fuzz_require_clean(finding->message);
	}
}
