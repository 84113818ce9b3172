lib_libcore_la_SOURCES += \
	lib/check/check.c lib/check/check.h \
	lib/check/mad_query.c \
	lib/check/metrics.c \
	lib/check/node_events.c \
	lib/check/node_history.c \
	lib/check/node_record.c \
	lib/check/probe_lock.c \
	lib/check/result.h

lib_libcontroller_la_SOURCES += \
	lib/check/tell_jobs.c

check_PROGRAMS += \
	tests/unit/metrics_test
