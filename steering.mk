# To be folded into the local.mk files.
spank_spank_ib_check_la_SOURCES += spank/step_worker.c spank/step_worker.h
lib_libbase_la_SOURCES += \
	lib/model/script.h \
	lib/store/job_files.c lib/store/job_files.h \
	lib/store/script_file.c lib/store/script_file.h \
	lib/store/user_file.c lib/store/user_file.h \
	lib/steer/gid_index.c lib/steer/gid_index.h \
	lib/steer/list_syntax.c lib/steer/list_syntax.h
lib_libcore_la_SOURCES += lib/probe/tcp.h lib/steer/port_lists.c lib/steer/port_lists.h
lib_libcommand_la_SOURCES += lib/report/steering_lines.c lib/report/steering_lines.h
