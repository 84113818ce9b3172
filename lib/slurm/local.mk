lib_libcontroller_la_SOURCES += \
	lib/slurm/check_step.c \
	lib/slurm/cluster.c lib/slurm/cluster.h \
	lib/slurm/compat.h \
	lib/slurm/job_info.h \
	lib/slurm/job_remarks.c \
	lib/slurm/jobs.c lib/slurm/jobs.h \
	lib/slurm/node_set.c lib/slurm/node_set.h \
	lib/slurm/nodes.c lib/slurm/nodes.h
