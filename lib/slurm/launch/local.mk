lib_libcommand_la_SOURCES += \
	lib/slurm/launch/candidates.c lib/slurm/launch/candidates.h \
	lib/slurm/launch/give_back.c lib/slurm/launch/give_back.h \
	lib/slurm/launch/job_gres.c lib/slurm/launch/job_gres.h \
	lib/slurm/launch/waiting_jobs.c lib/slurm/launch/waiting_jobs.h
