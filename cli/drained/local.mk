cli_ib_check_SOURCES += \
	cli/drained/main.c
