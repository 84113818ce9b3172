# To be folded into the local.mk files.
lib_libcommand_la_SOURCES += \
	lib/slurm/accounting_call.c lib/slurm/accounting_call.h \
	lib/slurm/job_runs.c lib/slurm/job_runs.h \
	lib/slurm/node_events.c lib/slurm/node_events.h \
	lib/slurm/node_notes.c lib/slurm/node_notes.h \
	lib/slurm/site.c lib/slurm/site.h \
	lib/admin/downtime.c lib/admin/downtime.h \
	lib/admin/downtime_print.c \
	lib/admin/fault.c lib/admin/fault.h \
	lib/admin/hosts.c lib/admin/hosts.h \
	lib/admin/wording.c lib/admin/wording.h
cli_ib_check_SOURCES += cli/login.c cli/login.h cli/report.c
lib_libcommand_la_SOURCES += \
	lib/admin/cluster_view.c lib/admin/cluster_view.h \
	lib/admin/event_words.c lib/admin/event_words.h \
	lib/admin/job_events.c lib/admin/job_events.h \
	lib/admin/job_print.c \
	lib/admin/observed.c lib/admin/observed.h \
	lib/admin/status.c lib/admin/status.h \
	lib/admin/status_json.c \
	lib/admin/status_print.c
cli_ib_check_SOURCES += cli/job.c cli/status.c
check_PROGRAMS += tests/unit/status_test
