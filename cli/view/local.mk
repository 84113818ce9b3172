cli_ib_check_SOURCES += \
	cli/view/login.c cli/view/login.h
