#include "model/incident.h"

#include <string.h>

#define LOSSES (1U << CODE_DOWN | 1U << CODE_FLAP | 1U << CODE_DEGRADED)
#define POOR_LINKS (1U << CODE_NARROW | 1U << CODE_SLOW | 1U << CODE_ERRORS)
#define LINK_FAULTS (LOSSES | POOR_LINKS)
#define CARD_FAULTS (LOSSES | 1U << CODE_ABSENT | 1U << CODE_HUNG | 1U << CODE_UNREADABLE)

const struct incident_info incident_table[INCIDENT_COUNT] = {
	[INCIDENT_HOT_MODULE] = { "hot-module", "an overheated module", CODE_DRIVER, LINK_FAULTS },
	[INCIDENT_HOT_CARD] = { "hot-card", "overheating", CODE_DRIVER, POOR_LINKS | CARD_FAULTS },
	[INCIDENT_MODULE_POWER] = { "module-power", "too little power for the module", CODE_DRIVER, LINK_FAULTS },
	[INCIDENT_BAD_CABLE] = { "bad-cable", "a bad or unsupported cable", CODE_COUNT, LINK_FAULTS },
	[INCIDENT_UNPLUGGED] = { "unplugged", "an unplugged cable", CODE_COUNT, LOSSES },
	[INCIDENT_BUS_FAILURE] = { "bus-failure", "a PCIe failure", CODE_COUNT, CARD_FAULTS },
	[INCIDENT_CRASH] = { "crash", "a firmware crash", CODE_DRIVER, CARD_FAULTS },
	[INCIDENT_TIMEOUT] = { "timeout", "a firmware command timeout", CODE_DRIVER, CARD_FAULTS },
	[INCIDENT_RESET] = { "reset", "a fatal error that needs a reset", CODE_DRIVER, CARD_FAULTS },
	[INCIDENT_SLOT_POWER] = { "slot-power", "too little power from the PCIe slot", CODE_DRIVER, 0 },
	[INCIDENT_UNCORRECTED] = { "uncorrected", "uncorrected PCIe errors", CODE_PCIE, CARD_FAULTS },
	[INCIDENT_UNCORRECTED_ABOVE] = { "uncorrected-above", "uncorrected PCIe errors at a hop above it",
					 CODE_PCIE, CARD_FAULTS },
	[INCIDENT_CORRECTED] = { "corrected", "corrected PCIe errors", CODE_PCIE, 0 },
	[INCIDENT_CORRECTED_ABOVE] = { "corrected-above", "corrected PCIe errors at a hop above it", CODE_PCIE, 0 },
	[INCIDENT_SLOT_POWER_AT_BOOT] = { "boot-power", "too little power from the PCIe slot at boot", CODE_DRIVER,
					  0 },
	[INCIDENT_FEW_CORRECTED] = { "few", "a few corrected PCIe errors", CODE_PCIE, 0 },
	[INCIDENT_FEW_CORRECTED_ABOVE] = { "few-above", "a few corrected PCIe errors at a hop above it", CODE_PCIE,
					   0 },
};

int incident_find(const char *name)
{
	for (int incident = 0; incident < INCIDENT_COUNT; incident++)
		if (strcmp(name, incident_table[incident].name) == 0)
			return incident;
	return -1;
}
