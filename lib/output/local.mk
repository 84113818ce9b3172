lib_libcore_la_SOURCES += \
	lib/output/metrics.c \
	lib/output/report.c lib/output/report.h

lib_libcommand_la_SOURCES += \
	lib/output/paint.c lib/output/paint.h

check_PROGRAMS += \
	tests/unit/metrics_test
