#include "model/code.h"

#include <strings.h>

const struct code_info code_table[CODE_COUNT] = {
	[CODE_NARROW] = {
		.name = "narrow",
		.severity = SEVERITY_FAIL,
		.meaning = "An InfiniBand link is ACTIVE on a single lane.",
	},
	[CODE_DOWN] = {
		.name = "down",
		.severity = SEVERITY_FAIL,
		.meaning = "A port that was in use, or that the config expects, has no link.",
	},
	[CODE_INIT] = {
		.name = "init",
		.severity = SEVERITY_FAIL,
		.meaning = "The link is up, but no subnet manager has brought it to ACTIVE.",
	},
	[CODE_SLOW] = {
		.name = "slow",
		.severity = SEVERITY_WARN,
		.meaning = "A link is slower than its card, its siblings, its past week or the config call for.",
	},
	[CODE_ABSENT] = {
		.name = "absent",
		.severity = SEVERITY_FAIL,
		.meaning = "An adapter is gone or has no driver, or the node has too few ports.",
	},
	[CODE_HUNG] = {
		.name = "hung",
		.severity = SEVERITY_FAIL,
		.meaning = "An adapter does not answer.",
	},
	[CODE_FLAP] = {
		.name = "flap",
		.severity = SEVERITY_FAIL,
		.meaning = "A link was lost 3 times in an hour, or 5 times in a day.",
	},
	[CODE_ERRORS] = {
		.name = "errors",
		.severity = SEVERITY_FAIL,
		.meaning = "A link's error counters are rising.",
	},
	[CODE_VERBS] = {
		.name = "verbs",
		.severity = SEVERITY_WARN,
		.meaning = "The link works, but programs cannot open the adapter.",
	},
	[CODE_PCIE] = {
		.name = "pcie",
		.severity = SEVERITY_WARN,
		.meaning = "A PCIe link above the adapter runs below what both its ends support.",
	},
	[CODE_NO_SM] = {
		.name = "no-sm",
		.severity = SEVERITY_WARN,
		.never_fails = true,
		.meaning = "The subnet manager does not answer.",
	},
	[CODE_PHANTOM] = {
		.name = "phantom",
		.severity = SEVERITY_NOTE,
		.meaning = "An Ethernet port on an InfiniBand card is ACTIVE, but has no IP address.",
	},
	[CODE_UNREADABLE] = {
		.name = "unreadable",
		.severity = SEVERITY_UNKNOWN,
		.never_fails = true,
		.meaning = "The probe could not read what it needs to judge a port.",
	},
};

int code_find(const char *name)
{
	for (int code = 0; code < CODE_COUNT; code++)
		if (strcasecmp(name, code_table[code].name) == 0)
			return code;
	return -1;
}

const char *code_severity_name(enum severity severity)
{
	static const char *const names[] = { "off", "note", "warn", "unknown", "fail" };

	return names[severity];
}

const char *code_verdict_name(enum severity severity)
{
	return severity <= SEVERITY_NOTE ? "ok" : code_severity_name(severity);
}
