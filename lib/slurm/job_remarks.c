#include "slurm/jobs.h"

#include <unistd.h>

#include "config/config.h"
#include "slurm/job_info.h"
#include "util/log.h"

#define TRIES 6
#define PAUSE 100

/* Only root may write the AdminComment, and only if the config allows it. */
static bool may_use_admin_comment(void)
{
	static bool is_known, may;
	const char *node = getenv("SLURMD_NODENAME"); /* which is there when Slurm runs us */
	struct config_file file;
	struct config config;

	if (!is_known && geteuid() == 0) {
		config_file_read(&file, NULL, IGNORED); /* the check complains of a bad config */
		config_for_node(&file, node ? node : "", &config, IGNORED);
		may = config.admin_comment;
		config_free(&config);
		config_file_free(&file);
	}
	is_known = true;
	return may;
}

static void add(const struct job *job, const struct remark *remark, bool also_for_admins)
{
	job_desc_msg_t update = job_info_blank_update(job->leader);
	struct job changed = *job;
	struct error error;

	if (remark_add(changed.comment, remark))
		update.comment = changed.comment;
	if (also_for_admins && remark_add(changed.admin_comment, remark))
		update.admin_comment = changed.admin_comment;
	if ((update.comment || update.admin_comment) && job_info_update(&update, &error) < 0)
		log_line(LOG_NOTICE, "left no remark on the job: %s", error.text);
}

void job_remarks_add(const struct job *job, const struct remark *remark)
{
	add(job, remark, may_use_admin_comment());
}

void job_remarks_add_users(const struct job *job, const struct remark *remark)
{
	add(job, remark, false);
}

/* Returns whether any was missing, and has been sent. */
static bool send_missing(struct job *job, const struct remark *remarks, unsigned count)
{
	job_desc_msg_t update = job_info_blank_update(job->leader);

	for (unsigned i = 0; i < count && strlen(job->admin_comment) <= ROOM_FOR_EVENTS; i++)
		if (remark_add(job->admin_comment, &remarks[i]))
			update.admin_comment = job->admin_comment;
	/* If this fails, the node's note has the events too. */
	return update.admin_comment && job_info_update(&update, IGNORED) == 0;
}

/* A comment is replaced whole, so another node that writes at the same moment can take our remarks out again. */
void job_remarks_add_events(const struct job *job, const struct remark *remarks, unsigned count)
{
	struct job latest = *job;

	for (int tries = 0; tries < TRIES && may_use_admin_comment(); tries++) {
		if (!send_missing(&latest, remarks, count) || !job->is_multi_node)
			return;
		clock_sleep(PAUSE + clock_uptime() % PAUSE);
		if (jobs_load(&latest, job->leader, "", IGNORED) < 0)
			return;
	}
}
