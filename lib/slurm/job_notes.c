#include "slurm/job_notes.h"

#include <string.h>

#include "slurm/job_info.h"

#define TRIES 6
#define PAUSE 100

/* When a switch fails under a wide job, the first node learns of the rest from the node table. */
#define ENOUGH_REPORTS 4

static bool is_report(const struct job_note *note)
{
	return note->kind >= JOB_NOTE_FAILURE;
}

static bool is_said(const char *comment, const struct job_note *note)
{
	struct job_reports reports;

	comment_reports(comment, note->kind, note->restarts, &reports);
	return comment_has(comment, note) || (is_report(note) && reports.count >= ENOUGH_REPORTS &&
					      reports.notes[0].objection >= note->objection);
}

static char *with_note(char text[COMMENT_SIZE], const char *old, const struct job_note *note)
{
	return text_copy(text, COMMENT_SIZE, old) && comment_add(text, note) ? text : NULL;
}

/* Returns 1 if the note is there already, 0 if it has now been sent, or -1. */
static int add_if_missing(const slurm_job_info_t *info, const struct job_note *note, struct error *error)
{
	const char *users = info->comment ? info->comment : "";
	const char *admins = info->admin_comment ? info->admin_comment : "";
	job_desc_msg_t update = job_info_blank_update(COMPAT_INFO_ID(info));
	char comment[COMMENT_SIZE], admin_comment[COMMENT_SIZE];

	if (is_said(job_info_notes(info), note))
		return 1;
	if (job_info_may_use_admin_comment())
		update.admin_comment = with_note(admin_comment, admins, note);
	if (!(is_report(note) && update.admin_comment))
		update.comment = with_note(comment, users, note);
	if (!update.comment && !update.admin_comment)
		return error_set(error, "the job's comments have no place for a note");
	return job_info_update(&update, error);
}

static int add_missing_events(const slurm_job_info_t *info, const struct job_note *notes, unsigned count,
			      struct error *error)
{
	job_desc_msg_t update = job_info_blank_update(COMPAT_INFO_ID(info));
	char text[COMMENT_SIZE];

	text_copy(text, sizeof(text), info->admin_comment ? info->admin_comment : "");
	for (unsigned i = 0; i < count && strlen(text) <= ROOM_FOR_EVENTS; i++)
		if (!comment_has(text, &notes[i]) && comment_add(text, &notes[i]))
			update.admin_comment = text;
	if (!update.admin_comment)
		return 1;
	return job_info_update(&update, error) < 0 ? -1 : info->num_nodes == 1;
}

/* A comment is replaced whole, so another node that writes at the same moment can take our note out again. */
static int add_until_kept(uint32_t job, const struct job_note *notes, unsigned count, struct error *error)
{
	bool is_event = notes->kind == JOB_NOTE_EVENT;
	int result = 0;

	for (int tries = 0; tries < TRIES && result == 0; tries++) {
		job_info_msg_t *all;

		if (tries > 0 && (is_event || is_report(notes)))
			clock_sleep(PAUSE + clock_uptime() % PAUSE);
		const slurm_job_info_t *info = job_info_load(job, &all, error);

		if (!info)
			result = -1;
		else
			result = is_event ? add_missing_events(info, notes, count, error)
					  : add_if_missing(info, notes, error);
		slurm_free_job_info_msg(all);
	}
	if (result == 0)
		return error_set(error, "the controller does not keep the note");
	return result < 0 ? -1 : 0;
}

int job_notes_add(uint32_t job, const struct job_note *note, struct error *error)
{
	return add_until_kept(job, note, 1, error);
}

int job_notes_add_events(uint32_t job, const struct job_note *notes, unsigned count, struct error *error)
{
	return job_info_may_use_admin_comment() ? add_until_kept(job, notes, count, error) : 0;
}
