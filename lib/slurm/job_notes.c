#include "slurm/job_notes.h"

#include "slurm/job_info.h"

int job_notes_add(uint32_t job, enum job_comment which, const struct job_note *note, struct error *error)
{
	job_info_msg_t *all;
	const slurm_job_info_t *info = job_info_load(job, &all, error);
	const char *old = !info ? NULL : which == JOB_COMMENT ? info->comment : info->admin_comment;
	job_desc_msg_t update = job_info_blank_update(job);
	int result = info ? 0 : -1;
	char text[COMMENT_SIZE];

	*(which == JOB_COMMENT ? &update.comment : &update.admin_comment) = text;
	if (info && text_copy(text, sizeof(text), old ? old : "") &&
	    comment_add(text, note->what, note->node, note->move, note->summary))
		result = job_info_update(&update, error);
	slurm_free_job_info_msg(all);
	return result;
}

bool job_notes_count(uint32_t job, unsigned moves)
{
	struct error ignored;
	job_info_msg_t *all;
	const slurm_job_info_t *info = job_info_load(job, &all, &ignored);
	bool counts = info && job_info_moves(info, moves) == moves;

	slurm_free_job_info_msg(all);
	return counts;
}

int job_notes_last_move(uint32_t job, char note[REASON_SIZE], struct error *error)
{
	job_info_msg_t *all;
	const slurm_job_info_t *info = job_info_load(job, &all, error);

	comment_last_note(info ? info->admin_comment : NULL, note);
	slurm_free_job_info_msg(all);
	return info ? 0 : -1;
}
