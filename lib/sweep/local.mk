lib_libcommand_la_SOURCES += \
	lib/sweep/cabling.c lib/sweep/cabling.h \
	lib/sweep/sweep.c lib/sweep/sweep.h \
	lib/sweep/sweep_drain.c
