lib_libcore_la_SOURCES += \
	lib/job/starting_job.c lib/job/starting_job.h

lib_libcontroller_la_SOURCES += \
	lib/job/hang.c \
	lib/job/job.h \
	lib/job/loan.c lib/job/loan.h \
	lib/job/move.c \
	lib/job/placement.c lib/job/placement.h \
	lib/job/prolog.c \
	lib/job/refusal.c \
	lib/job/requeue.c \
	lib/job/restart.c \
	lib/job/silence.c lib/job/silence.h \
	lib/job/site_files.c \
	lib/job/wait.c

check_PROGRAMS += \
	tests/unit/admission_test \
	tests/unit/placement_test \
	tests/unit/remark_test \
	tests/unit/silence_test
