lib_libcore_la_SOURCES += \
	lib/output/metrics.c \
	lib/output/report.c lib/output/report.h

lib_libcommand_la_SOURCES += \
	lib/output/fabric.h \
	lib/output/fabric_dot.c \
	lib/output/fabric_json.c \
	lib/output/fabric_table.c \
	lib/output/fabric_tally.c \
	lib/output/json_out.c lib/output/json_out.h \
	lib/output/node_json.c \
	lib/output/node_table.c \
	lib/output/paint.c lib/output/paint.h \
	lib/output/steering_lines.c lib/output/steering_lines.h

check_PROGRAMS += \
	tests/unit/metrics_test
