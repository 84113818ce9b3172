# To be folded into the local.mk files.
lib_libcore_la_SOURCES += lib/policy/fabric_event.c lib/policy/fabric_event.h
check_PROGRAMS += tests/unit/fabric_event_test
