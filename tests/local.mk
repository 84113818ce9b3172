# `make check` runs what needs neither root nor a daemon. tests/run runs the rest.
TESTS = $(check_PROGRAMS)
LDADD = tests/unit/libfixture.la $(command_libraries) -lcmocka

check_LTLIBRARIES = tests/unit/libfixture.la
tests_unit_libfixture_la_SOURCES = \
	tests/unit/config_text.h \
	tests/unit/drain_fixture.c tests/unit/drain_fixture.h \
	tests/unit/fixture.c tests/unit/fixture.h \
	tests/unit/pingpong_fixture.c tests/unit/pingpong_fixture.h \
	tests/unit/simulation.c tests/unit/simulation.h

# BATS_FILE picks one file of the command's tests.
check-local: all
	IB_CHECK=$(abs_builddir)/cli/ib-check BUILT=$(abs_builddir) \
		bats --tap --print-output-on-failure $(BATS_FLAGS) $(srcdir)/tests/cli/$(BATS_FILE)

AM_DEFAULT_SOURCE_EXT = .c
