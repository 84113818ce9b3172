bin_PROGRAMS = cli/ib-check
cli_ib_check_LDADD = lib/libcommand.la lib/libibcheck.la
cli_ib_check_SOURCES = \
	cli/capture.c cli/capture.h \
	cli/check.c \
	cli/command.c cli/command.h \
	cli/doctor.c \
	cli/drained.c \
	cli/env.c \
	cli/explain.c \
	cli/fabric.c \
	cli/forget.c \
	cli/init.c \
	cli/job.c \
	cli/login.c cli/login.h \
	cli/main.c \
	cli/options.c \
	cli/pingpong.c \
	cli/report.c \
	cli/status.c \
	cli/traffic.c cli/traffic.h \
	cli/verify.c
