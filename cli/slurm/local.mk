lib_libcommand_la_SOURCES += \
	cli/slurm/accounting.c cli/slurm/accounting.h \
	cli/slurm/accounting_call.c cli/slurm/accounting_call.h \
	cli/slurm/candidates.c cli/slurm/candidates.h \
	cli/slurm/give_back.c cli/slurm/give_back.h \
	cli/slurm/job_gres.c cli/slurm/job_gres.h \
	cli/slurm/job_runs.c cli/slurm/job_runs.h \
	cli/slurm/own_job.c cli/slurm/own_job.h \
	cli/slurm/setup.c cli/slurm/setup.h \
	cli/slurm/test_job.c cli/slurm/test_job.h
