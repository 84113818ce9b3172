lib_libcommand_la_SOURCES += \
	lib/job/job_events.c lib/job/job_events.h \
	lib/job/job_print.c
