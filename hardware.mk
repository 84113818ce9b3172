# To be folded into the local.mk files.
lib_libcore_la_SOURCES += lib/probe/device_list.c lib/probe/device_list.h lib/probe/details.c lib/probe/netdev.c \
	lib/rules/firmware.c lib/rules/members.c
check_PROGRAMS += tests/unit/cards_test
