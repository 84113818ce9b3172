lib_libcommand_la_SOURCES += \
	cli/verify/batch.c cli/verify/batch.h \
	cli/verify/verify.c cli/verify/verify.h \
	cli/verify/verify_print.c

cli_ib_check_SOURCES += \
	cli/verify/main.c

check_PROGRAMS += \
	tests/unit/verify_test
