lib_libbase_la_SOURCES += \
	lib/settings/job_files.c lib/settings/job_files.h \
	lib/settings/modulefiles.c lib/settings/modulefiles.h \
	lib/settings/script_file.c lib/settings/script_file.h \
	lib/settings/search.c lib/settings/search.h \
	lib/settings/search_modules.c \
	lib/settings/search_mounts.c \
	lib/settings/search_shell.c \
	lib/settings/search_source.h \
	lib/settings/settings.c lib/settings/settings.h \
	lib/settings/statement.c lib/settings/statement.h \
	lib/settings/user_file.c lib/settings/user_file.h

lib_libcore_la_SOURCES += \
	lib/settings/conf_search.c lib/settings/conf_search.h

check_PROGRAMS += \
	tests/unit/user_files_test
