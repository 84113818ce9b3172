lib_libibcheck_la_SOURCES += \
	lib/job/end_step.c lib/job/end_step.h \
	lib/job/job_action.c \
	lib/job/move.c lib/job/move.h \
	lib/job/refusal.c lib/job/refusal.h \
	lib/job/restart.c lib/job/restart.h \
	lib/job/wait.c lib/job/wait.h

lib_libcore_la_SOURCES += \
	lib/job/prolog.c lib/job/prolog.h \
	lib/job/site_files.c lib/job/site_files.h

check_PROGRAMS += \
	tests/unit/comment_test \
	tests/unit/admission_test \
	tests/unit/placement_test
