lib_libcore_la_SOURCES += \
	lib/drain/drain.c lib/drain/drain.h \
	lib/drain/max_drained.c lib/drain/max_drained.h \
	lib/drain/node_idle.c \
	lib/drain/outage.c \
	lib/drain/own_check.c \
	lib/drain/publish.c \
	lib/drain/shared_losses.c \
	lib/drain/week.c

lib_libcontroller_la_SOURCES += \
	lib/drain/drainer.c lib/drain/drainer.h \
	lib/drain/node_drain.c lib/drain/node_drain.h

check_PROGRAMS += \
	tests/unit/drain_test \
	tests/unit/max_drained_test \
	tests/unit/switch_reboots_test \
	tests/unit/weeks_test
