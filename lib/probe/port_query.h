/* What a port can learn one hop away, and from its subnet manager. */
#pragma once

#include "model/port_query.h"
#include "probe/mads.h"

/* As sminfo has, since a manager that is working out routes is slow to answer. */
#define SM_RETRY ((struct retry){ 1000, 3 })

struct port_request {
	const char *root; /* NULL for this machine's sysfs */
	const char *device;
	unsigned port;
	bool sm, counters, hosts; /* what to ask besides the remote port and its widths */
	struct retry retry, sm_retry;
};

/* Whether it is a multi-plane port, which cannot send MADs. `root` may be NULL. Call it in a subprocess. */
bool port_query_is_multi_plane(const char *root, const char *device, unsigned port);

/* Fills in the query as answers come, so that those before a hang are kept. Call it in a subprocess. */
void port_query_run(const struct port_request *request, struct port_query *query);

/* Asks the subnet manager at a LID, which is 0 for a port that knows of none. */
enum test_result port_query_sm(struct mads *mads, unsigned lid, struct retry retry);
