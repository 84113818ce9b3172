/* What a test proves of one node: that it can serve, that it cannot, or neither. Pure. */
#pragma once

#include "cli/pingpong/findings.h"

struct proof {
	struct node_finding finding; /* SEVERITY_INFO for a pass */
	bool is_conclusive;	     /* a pass, or a fault that is held against the node */
	struct job_finding *fault;   /* among the findings, if a port failed in a way that only traffic shows */
	const char *spared;	     /* why that is not held against it, as it follows "as"; or NULL */
	int64_t bps;		     /* of its slowest port; 0 if that was not measured */
};

/* `ours` is the reason for which we hold it drained, or NULL. The findings must be sorted. */
struct proof drain_rule_judge(const struct testbed *testbed, const struct findings *findings,
			      const struct job_node *node, const struct reason *ours);

/* `why` follows "as". */
struct proof drain_rule_untested(const char *why);

/* Whether a test with traffic made the drain, for a fault that a ping-pong would show again. */
bool drain_rule_is_pingpongs(const struct reason *ours);
