lib_libibcheck_la_SOURCES += \
	lib/probe/errand.c lib/probe/errand.h \
	lib/probe/loopback.c lib/probe/loopback.h \
	lib/probe/providers.c lib/probe/providers.h \
	lib/fabric/decode.c lib/fabric/decode.h \
	lib/fabric/mads.c lib/fabric/mads.h \
	lib/fabric/neighbour.c lib/fabric/neighbour.h \
	lib/fabric/subnet.c lib/fabric/subnet.h \
	lib/fabric/sweep.c lib/fabric/sweep.h \
	lib/rules/answers.c \
	lib/rules/hosts.c lib/rules/hosts.h \
	lib/rules/soundness.c lib/rules/soundness.h \
	lib/rules/triage.c lib/rules/triage.h \
	lib/report/fabric_dot.c lib/report/fabric_dot.h \
	lib/report/fabric_json.c lib/report/fabric_json.h \
	lib/report/fabric_table.c lib/report/fabric_table.h \
	lib/report/fabric_tally.c lib/report/fabric_tally.h \
	lib/check/cordon.c lib/check/cordon.h \
	lib/check/inquiry.c lib/check/inquiry.h \
	lib/check/patrol.c lib/check/patrol.h

check_PROGRAMS += tests/unit/fabric_test
tests_unit_fabric_test_LDADD = $(LDADD) $(MAD_LIBS)

EXTRA_DIST += bench/fabric tests/fabric
