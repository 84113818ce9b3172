#include "slurm/job_info.h"

#include <stdlib.h>
#include <unistd.h>

#include "config/config.h"
#include "policy/comment.h"

slurm_job_info_t *job_info_load(uint32_t id, job_info_msg_t **all, struct error *error)
{
	*all = NULL;
	if (compat_result(slurm_load_job(all, COMPAT_JOB(id), SHOW_ALL | SHOW_LOCAL), "load the job", error) < 0)
		return NULL;
	for (uint32_t i = 0; i < (*all)->record_count; i++)
		if (COMPAT_INFO_ID(&(*all)->job_array[i]) == id)
			return &(*all)->job_array[i];
	error_set(error, "the controller does not have the job");
	return NULL;
}

job_desc_msg_t job_info_blank_update(uint32_t id)
{
	job_desc_msg_t update;

	slurm_init_job_desc_msg(&update);
	COMPAT_UPDATE_ID(&update) = id;
	return update;
}

int job_info_update(job_desc_msg_t *update, struct error *error)
{
	return compat_result(slurm_update_job(update), "update the job", error);
}

bool job_info_lists(const char *hostlist, const char *node)
{
	void *hosts = slurm_hostlist_create(hostlist);
	bool found = slurm_hostlist_find(hosts, node) >= 0;

	slurm_hostlist_destroy(hosts);
	return found;
}

/* When Slurm runs us, the node's name is in the environment. */
static bool config_allows_admin_comment(void)
{
	const char *node = getenv("SLURMD_NODENAME");
	struct error ignored; /* the check complains of a bad config */
	struct config_file file;
	struct config config;

	config_file_read(&file, NULL, &ignored);
	config_for_node(&file, node ? node : "", &config, &ignored);
	bool allows = config.admin_comment;

	config_free(&config);
	config_file_free(&file);
	return allows;
}

bool job_info_may_use_admin_comment(void)
{
	static bool is_known, may;

	if (!is_known)
		may = geteuid() == 0 && config_allows_admin_comment();
	is_known = true;
	return may;
}

const char *job_info_notes(const slurm_job_info_t *info)
{
	const char *admins = info->admin_comment ? info->admin_comment : "";

	if (comment_takes_notes(admins) && job_info_may_use_admin_comment())
		return admins;
	return info->comment ? info->comment : "";
}
