#include "slurm/cluster.h"

#include <stdlib.h>
#include <unistd.h>

#include "slurm/compat.h"
#include "state/conf_path.h"
#include "util/array.h"

#define DEFAULT_MESSAGE_TIMEOUT 10

void cluster_connect(void)
{
	static bool connected;

	if (connected)
		return;
	struct path noted = conf_path_load();

	if (access(noted.text, R_OK) == 0)
		setenv("SLURM_CONF", noted.text, 0);
	slurm_init(NULL);
	connected = true;
}

bool cluster_forgets_jobs_late(void)
{
	return SLURM_VERSION_NUMBER < SLURM_VERSION_NUM(23, 2, 0);
}

int cluster_load(struct cluster *cluster, struct error *error)
{
	slurm_conf_t *conf;

	cluster_connect();
	if (compat_result(slurm_load_ctl_conf(0, &conf), "load slurm.conf from the controller", error) < 0)
		return -1;
	cluster->runs_prolog_at_allocation = conf->prolog_flags & PROLOG_FLAG_ALLOC;
	cluster->delays_steps =
		(conf->prolog_flags & (PROLOG_FLAG_ALLOC | PROLOG_FLAG_NOHOLD)) == PROLOG_FLAG_ALLOC;
	cluster->defers_batch = cluster->delays_steps && conf->prolog_flags & PROLOG_FLAG_DEFER_BATCH;

	/*
	 * No timeout is stored as the largest number. srun waits for a step's launch
	 * twice as long as for a message.
	 */
	cluster->prolog_timeout = COMPAT_PROLOG_TIMEOUT(conf) ? COMPAT_PROLOG_TIMEOUT(conf) * SECOND : DAY;
	if (!cluster->delays_steps)
		cluster->prolog_timeout = MIN(cluster->prolog_timeout, 2 * SECOND * conf->msg_timeout);

	/* slurmctld looks for a script whenever its node registers, as all do after a reconfigure. */
	cluster->script_timeout =
		(conf->batch_start_timeout + MIN(conf->msg_timeout, DEFAULT_MESSAGE_TIMEOUT)) * SECOND;
	cluster->started = conf->boot_time;
	slurm_free_conf(conf);
	return 0;
}
