lib_libcommand_la_SOURCES += \
	lib/doctor/diagnosis.c lib/doctor/diagnosis.h \
	lib/doctor/doctor.c
