#include "check/glance.h"

#include "check/node.h"
#include "check/probe_lock.h"
#include "policy/placement.h"
#include "store/drain_state_file.h"
#include "store/record_file.h"

/* A node that is known to need more is not probed twice, nor its Timeout waited out twice. */
static bool was_quiet(const struct arrival *arrival, struct record *record)
{
	struct error ignored;
	struct drain_state drain_state;

	drain_state_file_load(&drain_state);
	return !drain_concerns(&drain_state, &(struct condition){ .clean = true }) &&
	       record_file_load(record, &ignored) == 0 && placement_is_routine(arrival->mode.kind, record);
}

bool glance_admits(const char *node, const struct arrival *arrival)
{
	struct error ignored; /* admit_job() meets it again, and tells of it */
	struct duty duty;
	bool admitted = false;

	if (duty_open(&duty, node, DEPTH_JOB, NULL, &ignored) == 0 && was_quiet(arrival, &duty.record)) {
		arrival_save_ticket(arrival);
		admitted = (turn_share(&duty.check, &duty.record) || duty_check(&duty, &ignored) == 0) &&
			   placement_is_routine(arrival->mode.kind, &duty.record);
	}
	duty_close(&duty);
	return admitted;
}
