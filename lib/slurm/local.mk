lib_libibcheck_la_SOURCES += \
	lib/slurm/check_step.c lib/slurm/check_step.h \
	lib/slurm/cluster.c lib/slurm/cluster.h \
	lib/slurm/compat.h \
	lib/slurm/exclusion.c lib/slurm/exclusion.h \
	lib/slurm/job_info.c lib/slurm/job_info.h \
	lib/slurm/job_notes.c lib/slurm/job_notes.h \
	lib/slurm/jobs.c lib/slurm/jobs.h \
	lib/slurm/nodes.c lib/slurm/nodes.h \
	lib/slurm/partitions.c lib/slurm/partitions.h
