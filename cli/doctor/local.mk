lib_libcommand_la_SOURCES += \
	cli/doctor/diagnosis.c cli/doctor/diagnosis.h \
	cli/doctor/release.c cli/doctor/release.h \
	cli/doctor/setup.c cli/doctor/setup.h \
	cli/doctor/slurm_side.c

cli_ib_check_SOURCES += \
	cli/doctor/main.c
