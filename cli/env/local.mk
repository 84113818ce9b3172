cli_libcommands_a_SOURCES += \
	cli/env/main.c
