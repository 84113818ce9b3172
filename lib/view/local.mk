lib_libcommand_la_SOURCES += \
	lib/view/cluster_view.c lib/view/cluster_view.h \
	lib/view/event_words.c lib/view/event_words.h \
	lib/view/fabric_event.c lib/view/fabric_event.h \
	lib/view/hosts.c lib/view/hosts.h \
	lib/view/node_list.c lib/view/node_list.h \
	lib/view/past_reason.c lib/view/past_reason.h \
	lib/view/wording.c lib/view/wording.h

check_PROGRAMS += \
	tests/unit/fabric_event_test
