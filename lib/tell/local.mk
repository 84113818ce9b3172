lib_libibcheck_la_SOURCES += \
	lib/tell/tell_jobs.c lib/tell/tell_jobs.h
