/* What can be found wrong with a node. The order is that in which findings are named in a drain reason. */
#pragma once

#include <stdbool.h>

#include "util/error.h"

enum code {
	CODE_NARROW,
	CODE_DOWN,
	CODE_INIT,
	CODE_SLOW,
	CODE_ABSENT,
	CODE_HUNG,
	CODE_FLAP,
	CODE_ERRORS,
	CODE_VERBS,
	CODE_PCIE,
	CODE_DEGRADED,
	CODE_NO_SM,
	CODE_PHANTOM,
	CODE_FIRMWARE,
	CODE_UNREADABLE,
	CODE_UNREACHABLE,
	CODE_MTU,
	CODE_MISMATCH,
	CODE_ADDRESS,
	CODE_DRIVER,
	CODE_ACS,
	CODE_CABLING,
	CODE_COUNT,
};

/* In rising order. Users see SEVERITY_INFO as `note` in a finding, and as `ok` in a node's verdict. */
enum severity {
	SEVERITY_OFF,
	SEVERITY_INFO,
	SEVERITY_WARN,
	SEVERITY_UNKNOWN,
	SEVERITY_FAIL,
};

struct code_info {
	const char *name;
	enum severity severity; /* the default, which a rule may lower for a milder case */
	bool never_fails;	/* Fail= refuses it */
	const char *meaning;

	/*
	 * For `explain` and the manual. DEVICE, PORT, ADDRESS and NETDEV stand for the adapter, its port, its PCI
	 * address and its network device. A command for one kind of link says so: "# on Ethernet".
	 */
	const char *causes; /* a line for each, the likeliest first */
	const char *next;   /* a line for each shell command, with a comment */
	const char *cure;
};

extern const struct code_info code_table[CODE_COUNT];

/* Returns the code of that name in any letter case, or -1. */
int code_find(const char *name);

/* The same for a name that somebody typed: the error lists the codes. */
int code_parse(const char *name, struct error *error);

extern const char *const code_severity_names[];
const char *code_verdict_name(enum severity severity);
