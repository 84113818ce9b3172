cli_ib_check_SOURCES += \
	cli/common/command.c cli/common/command.h \
	cli/common/options.c

lib_libcommand_la_SOURCES += \
	cli/common/json_out.c cli/common/json_out.h \
	cli/common/loopback.c cli/common/loopback.h \
	cli/common/rc.c cli/common/rc.h \
	cli/common/steering_lines.c cli/common/steering_lines.h
