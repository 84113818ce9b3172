cli_libcommands_a_SOURCES += \
	cli/init/differences.c cli/init/init.h cli/init/input.c cli/init/kinds.c \
	cli/init/main.c cli/init/node.c cli/init/proposal.c
