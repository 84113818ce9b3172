# `make check` runs what needs neither root nor a daemon. tests/run runs the rest.
check_PROGRAMS = \
	tests/unit/cards_test \
	tests/unit/config_test \
	tests/unit/drain_test \
	tests/unit/events_test \
	tests/unit/fabric_event_test \
	tests/unit/fabric_test \
	tests/unit/gate_test \
	tests/unit/history_test \
	tests/unit/hostlist_test \
	tests/unit/links_test \
	tests/unit/mads_test \
	tests/unit/note_test \
	tests/unit/outage_test \
	tests/unit/pingpong_findings_test \
	tests/unit/pingpong_path_test \
	tests/unit/pingpong_properties_test \
	tests/unit/placement_test \
	tests/unit/principles_test \
	tests/unit/status_test \
	tests/unit/steer_test \
	tests/unit/words_test
TESTS = $(check_PROGRAMS)
LDADD = tests/unit/libfixture.la lib/libcommand.la lib/libibcheck.la $(SLURM_LIBS) -lcmocka

check_LTLIBRARIES = tests/unit/libfixture.la
tests_unit_libfixture_la_SOURCES = \
	tests/unit/config_text.h \
	tests/unit/fixture.c tests/unit/fixture.h \
	tests/unit/pingpong_fixture.c tests/unit/pingpong_fixture.h

# BATS_FILE picks one file of the command's tests.
check-local: all
	IB_CHECK=$(abs_builddir)/cli/ib-check BUILT=$(abs_builddir) \
		bats --tap --print-output-on-failure $(BATS_FLAGS) $(srcdir)/tests/cli/$(BATS_FILE)

AM_DEFAULT_SOURCE_EXT = .c
