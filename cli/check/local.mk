cli_libcommands_a_SOURCES += \
	cli/check/main.c \
	cli/check/node_json.c \
	cli/check/node_table.c \
	cli/check/output.h
