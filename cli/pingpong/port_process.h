/* The process that works one port. Each has its own, so that a hung adapter holds up no other. */
#pragma once

#include "cli/common/rc.h"

/* Answers the orders of protocol.h, one to a packet, until the socket closes or the port has trouble. */
void port_process_serve(int socket, const char *device, unsigned number, const struct rc_settings *settings);

/* Returns memory on the NUMA node that the device's folder in sysfs names, if it names one; or NULL. */
void *port_process_map(const char *device_folder, size_t size);
