lib_libibcheck_la_SOURCES += \
	lib/slurm/drains.c lib/slurm/drains.h \
	lib/slurm/release.c lib/slurm/release.h \
	lib/slurm/setup.c lib/slurm/setup.h \
	lib/admin/advice.c lib/admin/advice.h \
	lib/admin/diagnosis.c lib/admin/diagnosis.h \
	lib/admin/doctor.c lib/admin/doctor.h \
	lib/admin/fold.c lib/admin/fold.h \
	lib/admin/kinds.c lib/admin/kinds.h \
	lib/admin/outages.c lib/admin/outages.h \
	lib/admin/profile.c lib/admin/profile.h \
	lib/admin/proposal.c lib/admin/proposal.h \
	lib/admin/splice.c lib/admin/splice.h \
	lib/admin/survey.c lib/admin/survey.h \
	lib/admin/wiring.c lib/admin/wiring.h

nodist_man1_MANS = man/ib-check.1
CLEANFILES += man/ib-check.1
EXTRA_DIST += man/ib-check.1.in etc/ib-check.bash-completion

man/ib-check.1: man/ib-check.1.in Makefile
	$(substitute)

alert_examplesdir = $(docdir)/examples
dist_alert_examples_DATA = etc/alerts.yml

# bash-completion loads the file that has the command's name.
completiondir = $(datadir)/bash-completion/completions

install-data-local: install-completion
install-completion:
	$(MKDIR_P) '$(DESTDIR)$(completiondir)'
	$(INSTALL_DATA) $(srcdir)/etc/ib-check.bash-completion '$(DESTDIR)$(completiondir)/ib-check'

uninstall-local: uninstall-completion
uninstall-completion:
	rm -f '$(DESTDIR)$(completiondir)/ib-check'

.PHONY: install-completion uninstall-completion
