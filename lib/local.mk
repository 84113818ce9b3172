BUILT_SOURCES = lib/util/paths.h
CLEANFILES += lib/util/paths.h
EXTRA_DIST += lib/util/paths.h.in

lib/util/paths.h: lib/util/paths.h.in Makefile
	$(substitute)

noinst_LTLIBRARIES = lib/libbase.la lib/libcore.la lib/libcontroller.la

# What the plugin needs. It links libc alone.
lib_libbase_la_SOURCES =

# What the prolog needs besides, for a sound node. That too links libc alone.
lib_libcore_la_LIBADD = -lpthread $(DL_LIBS)
lib_libcore_la_SOURCES =

# What calls the controller or the fabric, which only the worker and the commands do.
lib_libcontroller_la_LIBADD = $(SLURM_LIBS) $(MAD_LIBS) $(UMAD_LIBS)
lib_libcontroller_la_SOURCES =

all_of_lib = lib/libcontroller.la lib/libcore.la lib/libbase.la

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
include lib/slurm/local.mk
include lib/check/local.mk
include lib/drain/local.mk
include lib/job/local.mk
