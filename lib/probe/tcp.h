#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Lists, with commas, this machine's interfaces that UCX would use for TCP. Returns false if it cannot list all. */
bool tcp_list_devices(char *list, size_t size);
