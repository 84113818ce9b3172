bin_PROGRAMS = cli/ib-check
cli_ib_check_LDADD = lib/libibcheck.la
cli_ib_check_SOURCES = \
	cli/check.c \
	cli/command.c cli/command.h \
	cli/env.c \
	cli/forget.c \
	cli/main.c \
	cli/options.c cli/options.h
