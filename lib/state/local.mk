lib_libbase_la_SOURCES += \
	lib/state/conf_path.c lib/state/conf_path.h \
	lib/state/format.c lib/state/format.h \
	lib/state/history_file.c lib/state/history_file.h \
	lib/state/history_upgrade.c \
	lib/state/job_file.c lib/state/job_file.h \
	lib/state/loan_file.c lib/state/loan_file.h \
	lib/state/node_jobs.c lib/state/node_jobs.h \
	lib/state/record_file.c lib/state/record_file.h

check_PROGRAMS += tests/unit/last_release_test
