lib_libcommand_la_SOURCES += \
	cli/init/forecast.c cli/init/forecast.h \
	cli/init/init_config.c \
	cli/init/input.c cli/init/input.h \
	cli/init/inventory.c cli/init/inventory.h \
	cli/init/node_types.c \
	cli/init/peers.c cli/init/peers.h \
	cli/init/profile.c cli/init/profile.h \
	cli/init/remarks.c cli/init/remarks.h

cli_ib_check_SOURCES += \
	cli/init/main.c
