cli_ib_check_SOURCES += \
	cli/check/main.c

lib_libcommand_la_SOURCES += \
	cli/check/node_json.c \
	cli/check/node_table.c
