lib_libcommand_la_SOURCES += \
	cli/fabric/cabling.c cli/fabric/cabling.h \
	cli/fabric/discover.c \
	cli/fabric/fabric.h \
	cli/fabric/match.c cli/fabric/match.h \
	cli/fabric/output_dot.c \
	cli/fabric/output_json.c \
	cli/fabric/output_table.c \
	cli/fabric/output_tally.c \
	cli/fabric/subnet.c cli/fabric/subnet.h \
	cli/fabric/sweep.c cli/fabric/sweep.h \
	cli/fabric/sweep_drain.c \
	cli/fabric/sweep_host.c \
	cli/fabric/sweep_rules.c cli/fabric/sweep_rules.h \
	cli/fabric/topology.h \
	cli/fabric/topology_read.c \
	cli/fabric/topology_write.c

cli_ib_check_SOURCES += \
	cli/fabric/main.c
