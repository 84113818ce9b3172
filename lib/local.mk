BUILT_SOURCES = lib/util/paths.h
CLEANFILES += lib/util/paths.h
EXTRA_DIST += lib/util/paths.h.in

lib/util/paths.h: lib/util/paths.h.in Makefile
	$(substitute)

noinst_LTLIBRARIES = lib/libbase.la lib/libcore.la lib/libcommand.la
pkglib_LTLIBRARIES = lib/libibcheck.la

# What needs libc alone. The plugin, the prolog and the health check take their own copy of it.
lib_libbase_la_SOURCES =

# The check and a job start, which also need only libc. The prolog takes its own copy of them.
lib_libcore_la_LIBADD = -lpthread $(DL_LIBS)
lib_libcore_la_SOURCES =

# The shared library: those two, and what calls the controller or the fabric.
lib_libibcheck_la_LDFLAGS = $(AM_LDFLAGS) -avoid-version -Wl,-Bsymbolic-functions
lib_libibcheck_la_LIBADD = lib/libbase.la lib/libcore.la $(SLURM_LIBS) $(MAD_LIBS) $(UMAD_LIBS)
lib_libibcheck_la_SOURCES =

# What only the command needs, and has built in.
lib_libcommand_la_LIBADD = $(ARCHIVE_LIBS) $(JSON_LIBS) $(VERBS_LIBS) $(SLURM_LIBS) $(MAD_LIBS) $(UMAD_LIBS)
lib_libcommand_la_SOURCES =

# Each folder adds its files to those, and names its unit tests. A folder includes only those above it here.
check_PROGRAMS =
include lib/util/local.mk
include lib/model/local.mk
include lib/config/local.mk
include lib/state/local.mk
include lib/settings/local.mk
include lib/probe/local.mk
include lib/rules/local.mk
include lib/steer/local.mk
include lib/policy/local.mk
include lib/slurm/local.mk
include lib/output/local.mk
include lib/check/local.mk
include lib/drain/local.mk
include lib/job/local.mk
