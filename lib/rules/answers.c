/* The rules on what only asking can tell: no-sm, and verbs for a loopback that failed. */
#include "rules/judging.h"
#include "rules/soundness.h"

static void recall_link(struct answers *answers, const struct link_memory *link, int64_t now)
{
	if (!answers->agreed_lanes)
		answers->agreed_lanes = link->agreed_lanes;
	if (answers->manager == TRIAL_UNTRIED && link->manager_silent_at &&
	    now - link->manager_silent_at <= ANSWER_LIFE) {
		answers->manager = TRIAL_FAILED;
		answers->manager_lid = link->manager_lid;
	}
}

void rules_recall(const struct history *history, const struct config *config, struct snapshot *snapshot)
{
	for (struct port *port = snapshot->ports; port < snapshot->ports + snapshot->port_count; port++) {
		const struct port_memory *memory = history_of_port(history, snapshot, port);

		if (memory && !port->answers.heard)
			port->answers.far_end = memory->far_end;
		if (memory && config->mads)
			recall_link(&port->answers, &memory->link, history->lifetime.now);
	}
}

void answers_judge(struct judging *judging)
{
	char message[MESSAGE_SIZE];

	for_each_port(port, judging->snapshot) {
		const struct answers *answers = &port->answers;

		if (port->role != ROLE_JUDGED || port->state <= STATE_DOWN)
			continue;
		judging_rule(judging, CODE_NO_SM, port,
			     soundness_judge_manager(answers->manager, answers->manager_lid, message), message);
		if (answers->loopback == TRIAL_FAILED)
			judging_port(judging, CODE_VERBS, port,
				     "is ACTIVE but %s, expected a loopback message to arrive",
				     answers->loopback_trouble);
	}
}
