cli_libcommands_a_SOURCES += \
	cli/fabric/cabling.c \
	cli/fabric/discover.c \
	cli/fabric/fabric.h \
	cli/fabric/main.c \
	cli/fabric/output_dot.c \
	cli/fabric/output_json.c \
	cli/fabric/output_table.c \
	cli/fabric/subnet.c cli/fabric/subnet.h \
	cli/fabric/sweep_drain.c \
	cli/fabric/sweep_rules.c cli/fabric/sweep_rules.h \
	cli/fabric/topology_read.c \
	cli/fabric/topology_write.c

check_PROGRAMS += \
	tests/unit/fabric_test \
	tests/unit/topology_test
