lib_libcore_la_SOURCES += \
	lib/probe/adapters.c \
	lib/probe/details.c \
	lib/probe/device_list.c \
	lib/probe/kernel_log.c \
	lib/probe/netdev.c \
	lib/probe/pci.c \
	lib/probe/pcie_path.c \
	lib/probe/ports.c \
	lib/probe/probe.h \
	lib/probe/readers.h \
	lib/probe/run.c \
	lib/probe/sysfs.c lib/probe/sysfs.h \
	lib/probe/tcp.c \
	lib/probe/values.c lib/probe/values.h \
	lib/probe/verbs.c

lib_libcontroller_la_SOURCES += \
	lib/probe/decode.c lib/probe/decode.h \
	lib/probe/mads.c lib/probe/mads.h \
	lib/probe/port_query.c lib/probe/port_query.h

check_PROGRAMS += \
	tests/unit/cards_test \
	tests/unit/mads_test
