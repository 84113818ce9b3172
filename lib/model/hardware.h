/* What is known of adapter models. A model is the PCI vendor id and device id in one number. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "model/link.h"

#define MODEL_DATA_DIRECT 0x15b32100 /* the function through which a ConnectX-8 reaches its GPU */

enum family {
	FAMILY_VERBS,
	FAMILY_TRUE_SCALE,
	FAMILY_OMNI_PATH,
};

/* By driver or model, because /dev/ipath and installed libraries prove nothing: libpsm2-compat fakes both. */
enum family hardware_family(uint32_t model, const char *driver);

/* Whether the model reaches FDR or more. False for one that is not known. */
bool hardware_is_fdr_or_later(uint32_t model);

/* The kernel module that gives the model an RDMA device, or NULL if it is not known. */
const char *hardware_module(uint32_t model);

/* Whether programs need a provider of libibverbs to use the adapter. */
bool hardware_needs_provider(const char *driver);

/* That provider's name, such as "mlx5", or NULL if it is not known. `device` is for one with no driver. */
const char *hardware_provider(const char *driver, const char *device);

/* Whether programs can make no datagram queue pair on it, as on Azure's MANA. */
bool hardware_lacks_datagrams(uint32_t model, const char *driver);

/* Whether it is a Slingshot card, which jobs use through libfabric, and which has no RDMA device. */
bool hardware_is_slingshot(uint32_t model);

/* Whether the model is a virtual function's. In a guest, nothing else shows that. */
bool hardware_is_virtual(uint32_t model);

/* Whether a PCIe port is a hypervisor's, which claims the same link whatever the real slot has. */
bool hardware_is_emulated(uint32_t model);

/* Whether a function of this model can be a GPU board's NVLink manager, and whether this board id says it is. */
bool hardware_may_manage_nvlink(uint32_t model);
bool hardware_is_nvlink_board(const char *board);
