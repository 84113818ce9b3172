/* What each library makes of a list of ports, be it ours or the user's. */
#pragma once

#include "model/variable.h"

/* Whether a library uses the port, such as "mlx5_0:1", when its variable has this value, which may be NULL. */
bool list_syntax_admits(enum variable variable, const char *list, const char *port);
