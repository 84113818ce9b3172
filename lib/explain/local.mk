lib_libcommand_la_SOURCES += \
	lib/explain/advice.c lib/explain/advice.h \
	lib/explain/repair.c lib/explain/repair.h
