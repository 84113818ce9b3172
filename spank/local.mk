plugin_LTLIBRARIES = spank/spank_ib_check.la
spank_spank_ib_check_la_LDFLAGS = $(AM_LDFLAGS) -module -avoid-version -Wl,--version-script=$(srcdir)/spank/exports.map
spank_spank_ib_check_la_LIBADD = lib/libbase.la
EXTRA_spank_spank_ib_check_la_DEPENDENCIES = spank/exports.map
spank_spank_ib_check_la_SOURCES = \
	spank/option.c spank/option.h \
	spank/plugin.c \
	spank/step.c spank/step.h \
	spank/step_exit.c spank/step_exit.h \
	spank/step_hold.c spank/step_hold.h \
	spank/step_info.c spank/step_info.h \
	spank/step_worker.c spank/step_worker.h

EXTRA_DIST += spank/exports.map
