cli_ib_check_SOURCES += \
	cli/env/main.c
