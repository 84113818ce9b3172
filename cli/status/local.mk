cli_libcommands_a_SOURCES += \
	cli/status/json.c \
	cli/status/main.c \
	cli/status/output.h \
	cli/status/screen.c

check_PROGRAMS += \
	tests/unit/status_test
