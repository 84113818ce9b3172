lib_libcommand_la_SOURCES += \
	cli/status/drained.c \
	cli/status/json.c \
	cli/status/screen.c \
	cli/status/status_events.c

cli_ib_check_SOURCES += \
	cli/status/main.c

check_PROGRAMS += \
	tests/unit/status_test
