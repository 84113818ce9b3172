cli_libcommands_a_SOURCES += \
	cli/verify/batch.c \
	cli/verify/main.c \
	cli/verify/verify.c cli/verify/verify.h

check_PROGRAMS += \
	tests/unit/proof_test \
	tests/unit/verify_test
