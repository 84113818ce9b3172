#include "rules/ib_link.h"

#include "util/macros.h"

#define FULL_WIDTH 4U

enum severity ib_link_judge_width(struct rate rate, unsigned enabled_lanes, enum family family,
				  char message[MESSAGE_SIZE])
{
	if (rate.lanes == 1) {
		text_format(message, MESSAGE_SIZE, "is %s, expected 4X", link_rate_text(rate).text);

		/* Omni-Path shows 2X and 3X as 1X, and one XDR lane is a way to cable a port. */
		return family == FAMILY_OMNI_PATH || rate.speed == SPEED_XDR ? SEVERITY_WARN : SEVERITY_FAIL;
	}

	/*
	 * A split port has only 2X enabled. A half-rate card may choose 2X on a whole
	 * one, so this is no failure.
	 */
	if (!rate.lanes || rate.lanes >= MIN(enabled_lanes, FULL_WIDTH))
		return SEVERITY_OFF;
	text_format(message, MESSAGE_SIZE, "is %s, expected 4X as both ends have it enabled",
		    link_rate_text(rate).text);
	return SEVERITY_WARN;
}

enum severity ib_link_judge_speed(struct rate rate, uint32_t model, char message[MESSAGE_SIZE])
{
	if (rate.speed != SPEED_SDR || !hardware_is_fdr_or_later(model))
		return SEVERITY_OFF;
	text_format(message, MESSAGE_SIZE, "is %s, expected more of a card that reaches FDR or beyond",
		    link_rate_text(rate).text);
	return code_table[CODE_SLOW].severity;
}

enum severity ib_link_judge_init(enum state state, bool another_is_active, char message[MESSAGE_SIZE])
{
	if (state != STATE_INIT && state != STATE_ARMED)
		return SEVERITY_OFF;
	text_format(message, MESSAGE_SIZE, "is %s with its link up, expected a subnet manager to make it ACTIVE",
		    link_state_name(state));
	return another_is_active ? SEVERITY_WARN : SEVERITY_FAIL;
}

enum severity ib_link_judge_sm(enum test_result sm, unsigned lid, char message[MESSAGE_SIZE])
{
	if (sm != TEST_FAILED)
		return SEVERITY_OFF;
	if (lid)
		text_format(message, MESSAGE_SIZE, "gets no answer from the subnet manager at LID %u, expected one",
			    lid);
	else
		text_copy(message, MESSAGE_SIZE, "knows of no subnet manager, expected one to be running");
	return code_table[CODE_NO_SM].severity;
}
