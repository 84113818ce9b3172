lib_libcore_la_SOURCES += \
	lib/probe/adapters.c \
	lib/probe/details.c \
	lib/probe/device_list.c lib/probe/device_list.h \
	lib/probe/kernel_log.c lib/probe/kernel_log.h \
	lib/probe/netdev.c \
	lib/probe/pci.c \
	lib/probe/pcie_path.c \
	lib/probe/ports.c \
	lib/probe/probe.c lib/probe/probe.h \
	lib/probe/providers.c \
	lib/probe/readers.h \
	lib/probe/subprocess.c lib/probe/subprocess.h \
	lib/probe/sysfs.c lib/probe/sysfs.h \
	lib/probe/tcp.c lib/probe/tcp.h \
	lib/probe/values.c lib/probe/values.h \
	lib/probe/verbs.c

lib_libibcheck_la_SOURCES += \
	lib/probe/decode.c lib/probe/decode.h \
	lib/probe/mads.c lib/probe/mads.h \
	lib/probe/port_query.c lib/probe/port_query.h

check_PROGRAMS += \
	tests/unit/cards_test \
	tests/unit/fabric_test \
	tests/unit/mads_test \
	tests/unit/topology_test
