cli_libcommands_a_SOURCES += \
	cli/doctor/diagnosis.c \
	cli/doctor/doctor.h \
	cli/doctor/main.c \
	cli/doctor/release.c \
	cli/doctor/slurm_side.c
