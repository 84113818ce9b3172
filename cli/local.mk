bin_PROGRAMS = cli/ib-check
cli_ib_check_LDADD = lib/libcommand.la lib/libibcheck.la
cli_ib_check_SOURCES = \
	cli/main.c

include cli/capture/local.mk
include cli/check/local.mk
include cli/common/local.mk
include cli/doctor/local.mk
include cli/drained/local.mk
include cli/env/local.mk
include cli/explain/local.mk
include cli/fabric/local.mk
include cli/forget/local.mk
include cli/init/local.mk
include cli/job/local.mk
include cli/pingpong/local.mk
include cli/report/local.mk
include cli/slurm/local.mk
include cli/status/local.mk
include cli/verify/local.mk
include cli/view/local.mk
