lib_libbase_la_SOURCES += \
	lib/steer/admission.c \
	lib/steer/combine.c lib/steer/combine.h \
	lib/steer/gid_index.c \
	lib/steer/job.c lib/steer/job.h \
	lib/steer/list_syntax.c lib/steer/list_syntax.h

lib_libcore_la_SOURCES += \
	lib/steer/node.c lib/steer/node.h \
	lib/steer/port_lists.c

check_PROGRAMS += \
	tests/unit/list_syntax_test \
	tests/unit/steer_test
