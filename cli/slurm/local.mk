cli_libcommands_a_SOURCES += \
	cli/slurm/accounting.c cli/slurm/accounting.h \
	cli/slurm/candidates.c \
	cli/slurm/job_runs.c cli/slurm/job_runs.h \
	cli/slurm/setup.c cli/slurm/setup.h \
	cli/slurm/test_job.c cli/slurm/test_job.h
