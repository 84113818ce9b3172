#include "cli/slurm/setup.h"

#include <unistd.h>

#include "slurm/cluster.h"
#include "slurm/compat.h"
#include "util/child.h"

static void try_connect(void *context)
{
	cluster_connect();
}

int setup_connect(struct error *error)
{
	const char *given = getenv("SLURM_CONF");

	/* libslurm waits a minute for a SLURM_CONF that is not there. */
	if (given && access(given, R_OK) < 0)
		return error_system(error, "read SLURM_CONF's", given);
	if (!child_run_silent(try_connect, NULL, clock_uptime() + SETUP_TIME_LIMIT))
		return error_set(
			error,
			"Slurm finds no slurm.conf that it can use on this host; \"scontrol ping\" says why, "
			"and SLURM_CONF can name one");
	cluster_connect();
	return 0;
}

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
