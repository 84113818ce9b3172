lib_libcommand_la_SOURCES += \
	lib/verify/batch.c lib/verify/batch.h \
	lib/verify/verify.c lib/verify/verify.h \
	lib/verify/verify_print.c

check_PROGRAMS += tests/unit/verify_test
