cli_ib_check_SOURCES += \
	cli/common/command.c cli/common/command.h \
	cli/common/options.c
