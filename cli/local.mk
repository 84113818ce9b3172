bin_PROGRAMS = cli/ib-check
cli_ib_check_LDADD = lib/libcommand.la lib/libibcheck.la
cli_ib_check_SOURCES = \
	cli/capture.c cli/capture.h \
	cli/check.c \
	cli/doctor.c \
	cli/drained.c \
	cli/env.c \
	cli/explain.c \
	cli/fabric.c \
	cli/forget.c \
	cli/init.c \
	cli/job.c \
	cli/main.c \
	cli/report.c \
	cli/status.c

include cli/common/local.mk
include cli/pingpong/local.mk
include cli/verify/local.mk
include cli/view/local.mk
