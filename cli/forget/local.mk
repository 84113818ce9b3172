cli_libcommands_a_SOURCES += \
	cli/forget/main.c
