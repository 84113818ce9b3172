cli_ib_check_SOURCES += \
	cli/view/login.c cli/view/login.h

lib_libcommand_la_SOURCES += \
	cli/view/cluster_view.c cli/view/cluster_view.h \
	cli/view/event_words.c cli/view/event_words.h \
	cli/view/fabric_event.c cli/view/fabric_event.h \
	cli/view/hosts.c cli/view/hosts.h \
	cli/view/kept_back.c cli/view/kept_back.h \
	cli/view/node_list.c cli/view/node_list.h \
	cli/view/past_reason.c cli/view/past_reason.h \
	cli/view/status.c cli/view/status.h \
	cli/view/status_words.c cli/view/status_words.h \
	cli/view/switches.c \
	cli/view/wording.c cli/view/wording.h

check_PROGRAMS += \
	tests/unit/fabric_event_test
