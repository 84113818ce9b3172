lib_libbase_la_SOURCES += \
	lib/util/array.h \
	lib/util/child.c lib/util/child.h \
	lib/util/clock.c lib/util/clock.h \
	lib/util/error.c lib/util/error.h \
	lib/util/file.c lib/util/file.h \
	lib/util/log.c lib/util/log.h \
	lib/util/text.c lib/util/text.h \
	lib/util/wall_clock.c lib/util/wall_clock.h \
	lib/util/worker.c lib/util/worker.h
