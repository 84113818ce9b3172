lib_libcommand_la_SOURCES += \
	lib/init/forecast.c lib/init/forecast.h \
	lib/init/init_config.c \
	lib/init/inventory.c lib/init/inventory.h \
	lib/init/node_types.c \
	lib/init/peers.c lib/init/peers.h \
	lib/init/profile.c lib/init/profile.h \
	lib/init/remarks.c lib/init/remarks.h \
	lib/init/srun_output.c lib/init/srun_output.h
