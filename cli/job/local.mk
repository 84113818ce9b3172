cli_libcommands_a_SOURCES += \
	cli/job/job_events.c cli/job/job_events.h \
	cli/job/job_print.c \
	cli/job/main.c
