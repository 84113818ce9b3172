lib_libcore_la_SOURCES += \
	lib/policy/comment.c lib/policy/comment.h \
	lib/policy/drain.c lib/policy/drain.h \
	lib/policy/link_wait.c lib/policy/link_wait.h \
	lib/policy/max_drained.c lib/policy/max_drained.h \
	lib/policy/outage.c lib/policy/outage.h \
	lib/policy/own_check.c lib/policy/own_check.h \
	lib/policy/placement.c lib/policy/placement.h \
	lib/policy/publish.c lib/policy/publish.h \
	lib/policy/shared_losses.c lib/policy/shared_losses.h

check_PROGRAMS += \
	tests/unit/drain_test \
	tests/unit/weeks_test
