/* Does with a port what a job will: opens its device, registers memory, and sends a message, here to itself. */
#pragma once

#include "model/port_query.h"

/* Fills in the answers on the loopback. It can hang and print, so it belongs in a subprocess. */
void loopback_try(const char *device, unsigned port, struct port_query *query);
