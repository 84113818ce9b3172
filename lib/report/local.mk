lib_libcommand_la_SOURCES += \
	lib/report/downtime.c lib/report/downtime.h \
	lib/report/downtime_print.c
