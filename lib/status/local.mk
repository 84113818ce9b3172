lib_libcommand_la_SOURCES += \
	lib/status/dead_switches.c \
	lib/status/drained.c \
	lib/status/observed.c lib/status/observed.h \
	lib/status/status.c lib/status/status.h \
	lib/status/status_events.c \
	lib/status/status_explain.c \
	lib/status/status_json.c \
	lib/status/status_print.c \
	lib/status/status_words.c lib/status/status_words.h

check_PROGRAMS += \
	tests/unit/status_test
