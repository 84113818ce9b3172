/* Walks a subnet from one local port, by directed routes, so that it needs no subnet manager. */
#pragma once

#include "fabric/subnet.h"

struct discover_start {
	char device[NAME_SIZE]; /* empty for libibumad's choice */
	unsigned port;		/* 0 for its choice among the device's */
	bool is_a_guess;	/* if libibumad does not know the device, it may choose another */
};

/* Fills an empty subnet, or sets its trouble. */
void discover_subnet(const struct discover_start *start, struct subnet *subnet);
