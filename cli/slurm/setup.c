#include "cli/slurm/setup.h"

#include <string.h>

#include "slurm/compat.h"
#include "util/text.h"

int site_load(struct site *site, struct error *error)
{
	slurm_conf_t *conf;

	if (compat_result(slurm_load_ctl_conf(0, &conf), "ask the controller", error) < 0)
		return -1;
	*site = (struct site){
		.has_accounting =
			conf->accounting_storage_type && strstr(conf->accounting_storage_type, "slurmdbd"),
		.hides_jobs = conf->private_data & PRIVATE_DATA_JOBS,
		.has_prolog = COMPAT_PROLOG_COUNT(conf) > 0,
		.health_interval = conf->health_check_program ? conf->health_check_interval : 0,
		.min_job_age = conf->min_job_age,
	};
	text_clean(site->cluster, sizeof(site->cluster), conf->cluster_name ? conf->cluster_name : "");
	slurm_free_conf(conf);
	return 0;
}
