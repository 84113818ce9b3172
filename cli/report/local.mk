cli_libcommands_a_SOURCES += \
	cli/report/downtime.c cli/report/downtime.h \
	cli/report/downtime_print.c \
	cli/report/main.c

check_PROGRAMS += \
	tests/unit/report_test
