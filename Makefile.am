# One Makefile for the whole tree; each folder's part is in its local.mk.
ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -D_GNU_SOURCE -iquote $(top_srcdir)/lib -iquote $(top_builddir)/lib -iquote $(top_srcdir)
AM_CFLAGS = -std=c11 -fstack-protector-strong -ffunction-sections -fdata-sections $(WERROR) \
	-Wall -Wextra -Wno-unused-parameter -Wconversion -Wno-sign-conversion -Wformat=2 -Wshadow -Wundef -Wvla \
	-Wmissing-prototypes -Wstrict-prototypes $(EXCUSED_WARNINGS)
AM_LDFLAGS = -Wl,--as-needed -Wl,--gc-sections

plugindir = $(libdir)/slurm

# Fills in the folders, which the GNU conventions let `make` override, so configure cannot.
substitute = $(AM_V_GEN)$(MKDIR_P) $(@D) && sed -e 's|@VERSION[@]|$(VERSION)|g' -e 's|@bindir[@]|$(bindir)|g' \
	-e 's|@sysconfdir[@]|$(sysconfdir)|g' -e 's|@localstatedir[@]|$(localstatedir)|g' \
	-e 's|@runstatedir[@]|$(runstatedir)|g' -e 's|@pkglibexecdir[@]|$(pkglibexecdir)|g' \
	-e 's|@plugindir[@]|$(plugindir)|g' -e 's|@docdir[@]|$(docdir)|g' $(srcdir)/$@.in >$@

EXTRA_DIST = .ci/run .clang-format .clang-tidy .flake8 .gitignore
CLEANFILES =

include lib/local.mk
include spank/local.mk
include prolog/local.mk
include cli/local.mk
include tests/local.mk
include packaging/local.mk

# Nothing links against the plugin, so libtool's description of it is of no use. Without that, libtool
# cannot uninstall.
install-data-hook:
	rm -f '$(DESTDIR)$(plugindir)/spank_ib_check.la'
uninstall-hook: packaging/after-removal
	rm -f '$(DESTDIR)$(plugindir)/spank_ib_check.so'
	for folder in '$(pkglibexecdir)' '$(docdir)/docs' '$(docdir)/examples' '$(docdir)'; do \
		rmdir '$(DESTDIR)'"$$folder" 2>/dev/null || true; \
	done
	test -n '$(DESTDIR)' || $(SHELL) packaging/after-removal
