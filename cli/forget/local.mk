cli_ib_check_SOURCES += \
	cli/forget/main.c
