lib_libcommand_la_SOURCES += \
	cli/doctor/diagnosis.c cli/doctor/diagnosis.h \
	cli/doctor/slurm_side.c

cli_ib_check_SOURCES += \
	cli/doctor/main.c
