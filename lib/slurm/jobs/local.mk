lib_libibcheck_la_SOURCES += \
	lib/slurm/jobs/check_step.c lib/slurm/jobs/check_step.h \
	lib/slurm/jobs/exclusion.c lib/slurm/jobs/exclusion.h \
	lib/slurm/jobs/job_info.c lib/slurm/jobs/job_info.h \
	lib/slurm/jobs/job_notes.c lib/slurm/jobs/job_notes.h \
	lib/slurm/jobs/jobs.c lib/slurm/jobs/jobs.h

lib_libcommand_la_SOURCES += \
	lib/slurm/jobs/own_job.c lib/slurm/jobs/own_job.h
