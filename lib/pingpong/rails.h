/* Which port of one node goes with which of another: by subnet where that tells them apart, else by order. Pure. */
#pragma once

#include "pingpong/roster.h"

/* Puts every port on a rail, and fills in the roster's lists. Returns -1 for lack of memory. */
int rails_assign(struct roster *roster);
