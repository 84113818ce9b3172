lib_libbase_la_SOURCES += \
	lib/store/conf_path.c lib/store/conf_path.h \
	lib/store/format.c lib/store/format.h \
	lib/store/history_file.c lib/store/history_file.h \
	lib/store/history_upgrade.c lib/store/history_upgrade.h \
	lib/store/job_state_file.c lib/store/job_state_file.h \
	lib/store/node_jobs.c lib/store/node_jobs.h \
	lib/store/record_file.c lib/store/record_file.h
