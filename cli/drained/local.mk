cli_libcommands_a_SOURCES += \
	cli/drained/drained.h \
	cli/drained/main.c
