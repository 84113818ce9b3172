lib_libcommand_la_SOURCES += \
	cli/job/job_events.c cli/job/job_events.h \
	cli/job/job_print.c

cli_ib_check_SOURCES += \
	cli/job/main.c
