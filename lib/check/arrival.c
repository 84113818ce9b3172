#include "check/arrival.h"

#include <stdlib.h>

#include "check/node.h"
#include "policy/comment.h"
#include "store/job_state_file.h"
#include "util/file.h"

int arrival_read(struct arrival *arrival, struct error *error)
{
	const char *option = getenv("SPANK_" MODE_VARIABLE);
	uint32_t job = text_id(getenv("SLURM_JOB_ID"));

	*arrival = (struct arrival){ .job = job,
				     .nodes = text_id(getenv("SLURM_JOB_NUM_NODES")),
				     .job_state.job = job };
	comment_last_note(getenv("SLURM_JOB_COMMENT"), arrival->job_state.moved);
	if (!option)
		return 0;
	if (mode_parse(option, &arrival->mode, error) < 0)
		return -1;
	text_copy(arrival->job_state.mode, sizeof(arrival->job_state.mode), mode_name(arrival->mode));
	return 0;
}

void arrival_save_ticket(const struct arrival *arrival)
{
	struct error error;

	if (!arrival->job)
		return;
	int fd = job_state_file_open(&error);

	if (fd < 0 || job_state_file_save(fd, &arrival->job_state, &error) < 0)
		duty_complain(error.text);
	file_close(fd);
}
