lib_libibcheck_la_SOURCES += \
	lib/fabric/decode.c lib/fabric/decode.h \
	lib/fabric/mads.c lib/fabric/mads.h \
	lib/fabric/port_query.c lib/fabric/port_query.h

lib_libcommand_la_SOURCES += \
	lib/fabric/discover.c \
	lib/fabric/match.c lib/fabric/match.h \
	lib/fabric/subnet.c lib/fabric/subnet.h \
	lib/fabric/topology.h lib/fabric/topology_read.c lib/fabric/topology_write.c

check_PROGRAMS += \
	tests/unit/fabric_test \
	tests/unit/mads_test \
	tests/unit/topology_test
