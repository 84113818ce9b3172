lib_libcommand_la_SOURCES += \
	cli/capture/aliases.c cli/capture/aliases.h \
	cli/capture/capture.c cli/capture/capture.h \
	cli/capture/journal.c cli/capture/journal.h \
	cli/capture/manifest.c cli/capture/manifest.h \
	cli/capture/recorder.c cli/capture/recorder.h \
	cli/capture/replay.c cli/capture/replay.h \
	cli/capture/scratch.c cli/capture/scratch.h \
	cli/capture/scrub.c cli/capture/scrub.h \
	cli/capture/tar.c cli/capture/tar.h \
	cli/capture/tree.c cli/capture/tree.h

cli_ib_check_SOURCES += \
	cli/capture/main.c cli/capture/main.h
