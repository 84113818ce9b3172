lib_libcore_la_SOURCES += \
	lib/check/check.c lib/check/check.h \
	lib/check/mad_query.c \
	lib/check/node_events.c \
	lib/check/node_history.c \
	lib/check/node_record.c \
	lib/check/node_variables.c \
	lib/check/probe_lock.c \
	lib/check/stages.h

lib_libibcheck_la_SOURCES += \
	lib/check/tell_jobs.c lib/check/tell_jobs.h
