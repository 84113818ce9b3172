bin_PROGRAMS = cli/ib-check
cli_ib_check_LDADD = lib/libcommand.la lib/libibcheck.la
cli_ib_check_SOURCES = \
	cli/check.c \
	cli/command.c cli/command.h \
	cli/doctor.c \
	cli/drained.c \
	cli/env.c \
	cli/explain.c \
	cli/fabric.c \
	cli/init.c \
	cli/forget.c \
	cli/main.c \
	cli/options.c
