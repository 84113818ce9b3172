lib_libcore_la_SOURCES += \
	lib/start/prolog.c lib/start/prolog.h \
	lib/start/site_plugin.c lib/start/site_plugin.h

lib_libibcheck_la_SOURCES += \
	lib/start/end_step.c lib/start/end_step.h \
	lib/start/hold.c lib/start/hold.h \
	lib/start/job_action.c \
	lib/start/move.c lib/start/move.h \
	lib/start/refusal.c lib/start/refusal.h \
	lib/start/restart.c lib/start/restart.h

check_PROGRAMS += \
	tests/unit/comment_test \
	tests/unit/placement_test \
	tests/unit/gate_test
