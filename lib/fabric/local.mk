lib_libibcheck_la_SOURCES += \
	lib/fabric/decode.c lib/fabric/decode.h \
	lib/fabric/mads.c lib/fabric/mads.h \
	lib/fabric/port_query.c lib/fabric/port_query.h

check_PROGRAMS += \
	tests/unit/fabric_test \
	tests/unit/mads_test \
	tests/unit/topology_test
