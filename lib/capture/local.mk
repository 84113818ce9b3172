lib_libcommand_la_SOURCES += \
	lib/capture/aliases.c lib/capture/aliases.h \
	lib/capture/capture.c lib/capture/capture.h \
	lib/capture/journal.c lib/capture/journal.h \
	lib/capture/manifest.c lib/capture/manifest.h \
	lib/capture/recorder.c lib/capture/recorder.h \
	lib/capture/replay.c lib/capture/replay.h \
	lib/capture/scrub.c lib/capture/scrub.h \
	lib/capture/tar.c lib/capture/tar.h \
	lib/capture/tree.c lib/capture/tree.h
