lib_libcore_la_SOURCES += \
	lib/config/config.c lib/config/config.h \
	lib/config/hostlist.c lib/config/hostlist.h \
	lib/config/keys.c lib/config/keys.h \
	lib/config/lexer.c lib/config/lexer.h

check_PROGRAMS += \
	tests/unit/config_test \
	tests/unit/hostlist_test
