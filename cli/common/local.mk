cli_libcommands_a_SOURCES += \
	cli/common/allocated.c cli/common/allocated.h \
	cli/common/command.c cli/common/command.h \
	cli/common/json_out.c cli/common/json_out.h \
	cli/common/loopback.c \
	cli/common/paint.c cli/common/paint.h \
	cli/common/rc.c cli/common/rc.h
