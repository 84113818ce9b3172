bin_PROGRAMS = cli/ib-check
cli_ib_check_SOURCES = cli/main.c
cli_ib_check_LDADD = $(command_libraries)

# The commands are an archive, so that the unit tests can link them too.
noinst_LIBRARIES = cli/libcommands.a
cli_libcommands_a_SOURCES =
command_libraries = cli/libcommands.a $(all_of_lib) \
	$(ARCHIVE_LIBS) $(JSON_LIBS) $(VERBS_LIBS) $(SLURM_LIBS) $(MAD_LIBS) $(UMAD_LIBS)

# What several commands share.
include cli/common/local.mk
include cli/slurm/local.mk
include cli/view/local.mk

# One folder for each command.
include cli/capture/local.mk
include cli/check/local.mk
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
include cli/status/local.mk
include cli/verify/local.mk
