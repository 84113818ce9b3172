plugin_LTLIBRARIES = spank/spank_ib_check.la
spank_spank_ib_check_la_LDFLAGS = $(AM_LDFLAGS) -module -avoid-version -Wl,--version-script=$(srcdir)/spank/exports.map
spank_spank_ib_check_la_LIBADD = lib/libbase.la
EXTRA_spank_spank_ib_check_la_DEPENDENCIES = spank/exports.map
spank_spank_ib_check_la_SOURCES = \
	spank/launcher.c \
	spank/option.c \
	spank/plugin.c spank/plugin.h \
	spank/steering.c \
	spank/step.c \
	spank/step_info.c

EXTRA_DIST += spank/exports.map
