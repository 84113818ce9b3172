lib_libcore_la_SOURCES += \
	lib/rules/addresses.c \
	lib/rules/counters.c \
	lib/rules/devices.c \
	lib/rules/events.c \
	lib/rules/firmware.c \
	lib/rules/incidents.c \
	lib/rules/judging.c lib/rules/judging.h \
	lib/rules/links.c \
	lib/rules/lost_fabric.c \
	lib/rules/ports_lines.c \
	lib/rules/remember.c \
	lib/rules/rules.c lib/rules/rules.h \
	lib/rules/thresholds.c lib/rules/thresholds.h

check_PROGRAMS += \
	tests/unit/events_test \
	tests/unit/history_test \
	tests/unit/incidents_test \
	tests/unit/links_test \
	tests/unit/principles_test
