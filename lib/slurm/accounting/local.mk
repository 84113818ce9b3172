lib_libcommand_la_SOURCES += \
	lib/slurm/accounting/accounting_call.c lib/slurm/accounting/accounting_call.h \
	lib/slurm/accounting/job_runs.c lib/slurm/accounting/job_runs.h \
	lib/slurm/accounting/node_events.c lib/slurm/accounting/node_events.h
