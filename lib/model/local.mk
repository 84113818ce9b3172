lib_libbase_la_SOURCES += \
	lib/model/code.c lib/model/code.h \
	lib/model/drain_memory.h \
	lib/model/episode.c lib/model/episode.h \
	lib/model/event_log.c lib/model/event_log.h \
	lib/model/hardware.c lib/model/hardware.h \
	lib/model/history.c lib/model/history.h \
	lib/model/incident.c lib/model/incident.h \
	lib/model/job_state.h \
	lib/model/link.c lib/model/link.h \
	lib/model/link_event.c lib/model/link_event.h \
	lib/model/mode.c lib/model/mode.h \
	lib/model/node_comment.c lib/model/node_comment.h \
	lib/model/node_note.c lib/model/node_note.h \
	lib/model/node_table.c lib/model/node_table.h \
	lib/model/port_query.h \
	lib/model/reason.c lib/model/reason.h \
	lib/model/record.c lib/model/record.h \
	lib/model/remark.c lib/model/remark.h \
	lib/model/script.h \
	lib/model/shared_loss.c lib/model/shared_loss.h \
	lib/model/snapshot.c lib/model/snapshot.h \
	lib/model/variable.c lib/model/variable.h \
	lib/model/verdict.c lib/model/verdict.h

check_PROGRAMS += \
	tests/unit/note_test \
	tests/unit/words_test
