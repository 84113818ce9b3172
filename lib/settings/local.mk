lib_libbase_la_SOURCES += \
	lib/settings/answer.c lib/settings/answer.h \
	lib/settings/job_files.c lib/settings/job_files.h \
	lib/settings/module_command.c lib/settings/module_command.h \
	lib/settings/modulefiles.c lib/settings/modulefiles.h \
	lib/settings/mpirun_line.c lib/settings/mpirun_line.h \
	lib/settings/rivals.c lib/settings/rivals.h \
	lib/settings/script_file.c lib/settings/script_file.h \
	lib/settings/search.c lib/settings/search.h \
	lib/settings/settings.c lib/settings/settings.h \
	lib/settings/sourced.c lib/settings/sourced.h \
	lib/settings/statement.c lib/settings/statement.h \
	lib/settings/user_file.c lib/settings/user_file.h

lib_libcore_la_SOURCES += \
	lib/settings/conf_search.c lib/settings/conf_search.h

check_PROGRAMS += \
	tests/unit/user_files_test
