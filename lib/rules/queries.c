/* The rules on what only MADs and the loopback can tell: no-sm, and verbs for a loopback that failed. */
#include "rules/ib_link.h"
#include "rules/judging.h"

static void recall_link(struct port_query *query, const struct link_memory *link, int64_t now)
{
	if (!query->enabled_lanes)
		query->enabled_lanes = link->enabled_lanes;
	if (query->sm == TEST_NOT_RUN && link->sm_silent_at && now - link->sm_silent_at <= QUERY_LIFE) {
		query->sm = TEST_FAILED;
		query->sm_lid = link->sm_lid;
	}
}

void queries_recall(struct judging *judging, const struct port_query *fresh)
{
	const struct snapshot *snapshot = judging->snapshot;

	for (unsigned i = 0; i < snapshot->port_count; i++) {
		const struct port_memory *memory = history_of_port(judging->history, snapshot, &snapshot->ports[i]);
		struct port_query *query = &judging->verdict->queries[i];

		*query = fresh ? fresh[i] : (struct port_query){ 0 };
		if (memory && !query->answered)
			query->remote = memory->remote;
		if (memory && judging->config->mads)
			recall_link(query, &memory->link, judging->history->lifetime.now);
	}
}

void queries_judge(struct judging *judging)
{
	char message[MESSAGE_SIZE];

	for_each_port(port, judging->snapshot) {
		const struct port_query *query = judging_query(judging, port);

		if (port->role != ROLE_JUDGED || port->state <= STATE_DOWN)
			continue;
		judging_rule(judging, CODE_NO_SM, port, ib_link_judge_sm(query->sm, query->sm_lid, message),
			     message);
		if (query->loopback == TEST_FAILED)
			judging_port(judging, CODE_VERBS, port,
				     "is ACTIVE but %s, expected a loopback message to arrive",
				     query->loopback_trouble);
	}
}
