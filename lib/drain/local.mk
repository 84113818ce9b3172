lib_libcore_la_SOURCES += \
	lib/drain/node_drain.c lib/drain/node_drain.h

lib_libibcheck_la_SOURCES += \
	lib/drain/drainer.c lib/drain/drainer.h \
	lib/drain/node_ask.c
