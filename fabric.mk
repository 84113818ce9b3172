lib_libibcheck_la_SOURCES += \
	lib/probe/errand.c lib/probe/errand.h \
	lib/probe/loopback.c lib/probe/loopback.h \
	lib/probe/providers.c lib/probe/providers.h \
	lib/fabric/decode.c lib/fabric/decode.h \
	lib/fabric/mads.c lib/fabric/mads.h \
	lib/fabric/neighbour.c lib/fabric/neighbour.h \
	lib/rules/answers.c \
	lib/rules/soundness.c lib/rules/soundness.h \
	lib/check/inquiry.c lib/check/inquiry.h
