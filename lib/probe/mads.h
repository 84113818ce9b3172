/* Management datagrams. Only Get is ever sent, so nothing in the fabric is changed or cleared. */
#pragma once

#include <infiniband/mad.h>
#include <stddef.h>
#include <stdint.h>

struct retry {
	int timeout; /* of one try */
	unsigned tries;
};

enum route {
	ROUTE_DIRECTED, /* port by port, which needs no subnet manager */
	ROUTE_BY_LID,
	ROUTE_PERFORMANCE, /* by LID, to the agent that has the counters */
	ROUTE_COUNT,
};

/* An open local port. */
struct mads {
	int port;
	int agents[ROUTE_COUNT];
	uint32_t last_id;
};

enum outcome {
	OUTCOME_SILENT,
	OUTCOME_REFUSED,
	OUTCOME_BUSY,
	OUTCOME_ANSWERED,
};

struct mad {
	enum route route;
	ib_portid_t to;
	unsigned attribute, port;
	enum outcome outcome;
	uint8_t answer[IB_SMP_DATA_SIZE];
};

/* Returns 0 or an errno. This and all that follows belongs in a subprocess. */
int mads_open(struct mads *mads, const char *device, unsigned port);
void mads_close(const struct mads *mads);

/* Asks for an attribute of the node at the end of a path, or of one of its ports. */
struct mad mads_directed(const ib_dr_path_t *path, unsigned attribute, unsigned port);
struct mad mads_counters(unsigned lid, unsigned port);

/* Gives each query its outcome, keeping a few on the wire at a time. */
void mads_ask(struct mads *mads, struct mad *queries, size_t count, struct retry retry);
