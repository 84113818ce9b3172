/* What the kernel can tell of an adapter, in its log or in the AER counters of the adapter's PCIe path. */
#pragma once

#include "model/code.h"

/* Of several that explain a finding, the first is named: heat makes firmware crash, and not the other way round. */
enum incident {
	INCIDENT_HOT_MODULE,
	INCIDENT_HOT_CARD,
	INCIDENT_MODULE_POWER,
	INCIDENT_BAD_CABLE,
	INCIDENT_UNPLUGGED,
	INCIDENT_BUS_FAILURE,
	INCIDENT_CRASH,
	INCIDENT_TIMEOUT,
	INCIDENT_RESET,
	INCIDENT_SLOT_POWER,

	/* Those above come from the kernel's log, and these from the AER counters of the adapter and its path. */
	INCIDENT_UNCORRECTED,
	INCIDENT_UNCORRECTED_ABOVE,
	INCIDENT_CORRECTED,
	INCIDENT_CORRECTED_ABOVE,

	/* Sound machines have these too, so they are SEVERITY_INFO and no link event. */
	INCIDENT_SLOT_POWER_AT_BOOT,
	INCIDENT_FEW_CORRECTED,
	INCIDENT_FEW_CORRECTED_ABOVE,
	INCIDENT_COUNT,
};

#define FIRST_AER_INCIDENT INCIDENT_UNCORRECTED
#define FIRST_ROUTINE_INCIDENT INCIDENT_SLOT_POWER_AT_BOOT
#define AER_COUNT (FIRST_ROUTINE_INCIDENT - FIRST_AER_INCIDENT)

struct incident_info {
	const char *name;  /* in stored files */
	const char *what;  /* "an overheated module" */
	enum code code;	   /* the finding that it is by itself; CODE_COUNT if it only explains others */
	unsigned explains; /* a bit for each code of which it is a likely cause */
};

extern const struct incident_info incident_table[INCIDENT_COUNT];

/* Returns the incident of that name, or -1. */
int incident_find(const char *name);
