# To be folded into the local.mk files.
cli_ib_check_SOURCES += cli/capture.c cli/capture.h
lib_libcommand_la_LIBADD += $(ARCHIVE_LIBS)
lib_libcommand_la_SOURCES += \
	lib/admin/forecast.c lib/admin/forecast.h \
	lib/admin/peers.c lib/admin/peers.h \
	lib/admin/remarks.c lib/admin/remarks.h \
	lib/capture/aliases.c lib/capture/aliases.h \
	lib/capture/capture.c lib/capture/capture.h \
	lib/capture/journal.c lib/capture/journal.h \
	lib/capture/manifest.c lib/capture/manifest.h \
	lib/capture/recorder.c lib/capture/recorder.h \
	lib/capture/replay.c lib/capture/replay.h \
	lib/capture/scrub.c lib/capture/scrub.h \
	lib/capture/tar.c lib/capture/tar.h \
	lib/capture/tree.c lib/capture/tree.h
