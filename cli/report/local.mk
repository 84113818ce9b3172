lib_libcommand_la_SOURCES += \
	cli/report/downtime.c cli/report/downtime.h \
	cli/report/downtime_print.c

cli_ib_check_SOURCES += \
	cli/report/main.c
