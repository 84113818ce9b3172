#include "cli/slurm/job_gres.h"

#include <string.h>

#include "slurm/compat.h"
#include "util/text.h"

/* An item is "gres:nic:2", and from 23.11 "gres/nic:2". */
static void keep_all_but_gpus(char *items, char gres[GRES_SIZE])
{
	for (const char *item; (item = strsep(&items, ","));) {
		const char *name = text_after(item, "gres:") ? item + strlen("gres:") : text_after(item, "gres/");

		if (name && !(text_after(name, "gpu") && strchr(":=", name[strlen("gpu")])))
			text_append(gres, GRES_SIZE, "%s%s", gres[0] ? "," : "", name);
	}
}

int job_gres_for_step(uint32_t job, char gres[GRES_SIZE], struct error *error)
{
	job_info_msg_t *all;

	if (compat_result(slurm_load_job(&all, COMPAT_JOB(job), SHOW_ALL | SHOW_LOCAL), "load the job", error) < 0)
		return -1;
	gres[0] = '\0';
	for (uint32_t i = 0; i < all->record_count; i++)
		if (COMPAT_INFO_ID(&all->job_array[i]) == job)
			keep_all_but_gpus(all->job_array[i].tres_per_node, gres);
	slurm_free_job_info_msg(all);
	if (!gres[0])
		text_copy(gres, GRES_SIZE, "none");
	return 0;
}
