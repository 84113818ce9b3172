# The manual, the examples, and what the packages need.
nodist_man1_MANS = man/ib-check.1
nodist_man5_MANS = man/ib-check.conf.5
nodist_man8_MANS = man/spank_ib_check.8

# Examples are documentation: nothing is installed where Slurm would read it.
slurm_examplesdir = $(docdir)/examples
dist_slurm_examples_DATA = etc/alerts.yml etc/ib-check.conf
dist_slurm_examples_SCRIPTS = etc/drain-trigger.sh
nodist_slurm_examples_DATA = etc/plugstack.conf etc/slurm.conf
nodist_slurm_examples_SCRIPTS = etc/health.sh etc/prolog.sh

# Installed, and not enabled.
unitdir = $(prefix)/lib/systemd/system
dist_unit_DATA = etc/ib-check-verify.timer
nodist_unit_DATA = etc/ib-check-verify.service

nodist_noinst_DATA = packaging/after-removal ib-check.spec

filled_in = $(nodist_man1_MANS) $(nodist_man5_MANS) $(nodist_man8_MANS) $(nodist_slurm_examples_DATA) \
	$(nodist_slurm_examples_SCRIPTS) $(nodist_pkglibexec_SCRIPTS) $(nodist_unit_DATA) $(nodist_noinst_DATA)
templates = man/ib-check.1.in man/ib-check.conf.5.in man/spank_ib_check.8.in etc/plugstack.conf.in etc/slurm.conf.in \
	etc/health.sh.in etc/prolog.sh.in etc/ib-check-verify.service.in prolog/keep-drain.in \
	packaging/after-removal.in ib-check.spec.in
CLEANFILES += $(filled_in)
EXTRA_DIST += $(templates) etc/ib-check.bash-completion

$(filled_in): $(templates) Makefile
	$(substitute)

# The pages keep their places, so that the links between them hold.
pages = $$(cd $(srcdir) && ls *.md docs/*.md docs/*.svg)

# bash-completion loads the file that has the command's name.
completiondir = $(datadir)/bash-completion/completions

install-data-local:
	$(MKDIR_P) '$(DESTDIR)$(docdir)/docs' '$(DESTDIR)$(completiondir)'
	$(INSTALL_DATA) $(srcdir)/etc/ib-check.bash-completion '$(DESTDIR)$(completiondir)/ib-check'
	for page in $(pages); do $(INSTALL_DATA) "$(srcdir)/$$page" '$(DESTDIR)$(docdir)'/"$$page" || exit; done

uninstall-local:
	rm -f '$(DESTDIR)$(completiondir)/ib-check'
	for page in $(pages); do rm -f '$(DESTDIR)$(docdir)'/"$$page"; done

# These are distributed whole, less what git ignores. Folders in EXTRA_DIST are copied with their litter.
whole = $$(cd $(srcdir) && ls *.md) bench debian docs tests

dist-hook: ib-check.spec
	cp ib-check.spec $(distdir)
	sed 's|^/|./|; s|/$$||' $(srcdir)/.gitignore >$(distdir)/.ignored
	for each in $(whole); do \
		chmod -fR u+w $(distdir)/$$each; rm -rf $(distdir)/$$each; \
		tar -C $(srcdir) -cf - -X $(distdir)/.ignored ./$$each | tar -C $(distdir) -xf - || exit; \
	done
	rm $(distdir)/.ignored
