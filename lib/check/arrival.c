#include "check/arrival.h"

#include <stdlib.h>

#include "check/duty.h"
#include "policy/comment.h"
#include "store/ticket_file.h"
#include "util/file.h"

int arrival_read(struct arrival *arrival, struct error *error)
{
	const char *option = getenv("SPANK_" MODE_VARIABLE);
	uint32_t job = text_id(getenv("SLURM_JOB_ID"));

	*arrival =
		(struct arrival){ .job = job, .nodes = text_id(getenv("SLURM_JOB_NUM_NODES")), .ticket.job = job };
	comment_last_note(getenv("SLURM_JOB_COMMENT"), arrival->ticket.moved);
	if (!option)
		return 0;
	if (mode_parse(option, &arrival->mode, error) < 0)
		return -1;
	text_copy(arrival->ticket.mode, sizeof(arrival->ticket.mode), mode_name(arrival->mode));
	return 0;
}

void arrival_save_ticket(const struct arrival *arrival)
{
	struct error error;

	if (!arrival->job)
		return;
	int fd = ticket_file_open(&error);

	if (fd < 0 || ticket_file_save(fd, &arrival->ticket, &error) < 0)
		duty_complain(error.text);
	file_close(fd);
}
