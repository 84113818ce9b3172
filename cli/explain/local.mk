cli_libcommands_a_SOURCES += \
	cli/explain/advice.c cli/explain/advice.h \
	cli/explain/explain.h \
	cli/explain/main.c \
	cli/explain/nodes.c \
	cli/explain/repair.c \
	cli/explain/week.c
