cli_libcommands_a_SOURCES += \
	cli/view/cluster_view.c cli/view/cluster_view.h \
	cli/view/event_words.c cli/view/event_words.h \
	cli/view/hosts.c \
	cli/view/kept_back.c \
	cli/view/login.c cli/view/login.h \
	cli/view/past_reason.c cli/view/past_reason.h \
	cli/view/status.c cli/view/status.h \
	cli/view/status_words.c \
	cli/view/switches.c \
	cli/view/wording.c cli/view/wording.h

check_PROGRAMS += \
	tests/unit/shared_loss_test
