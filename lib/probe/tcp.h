/* A node's network interfaces, as UCX would find them for TCP. */
#pragma once

#include <stdbool.h>

struct tcp_devices {
	char names[2048]; /* with commas */
	bool has_bridge;
};

/* `root` is NULL for this machine. Returns false if it cannot list them all. */
bool tcp_find_devices(const char *root, struct tcp_devices *devices);
