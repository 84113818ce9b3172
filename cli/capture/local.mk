cli_libcommands_a_SOURCES += \
	cli/capture/capture.h \
	cli/capture/main.c \
	cli/capture/manifest.c \
	cli/capture/recorder.c \
	cli/capture/replay.c \
	cli/capture/scratch.c \
	cli/capture/scrub.c \
	cli/capture/tar.c \
	cli/capture/tree.c
