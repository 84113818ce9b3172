lib_libcommand_la_SOURCES += \
	cli/explain/advice.c cli/explain/advice.h \
	cli/explain/nodes.c \
	cli/explain/repair.c cli/explain/repair.h

cli_ib_check_SOURCES += \
	cli/explain/main.c
