#pragma once

#include <stdio.h>

#include "admin/inventory.h"

/* Prints config lines for an inventory that node_types_assign() has been through, with the odd nodes named in
 * comments. */
int init_config_print(const struct inventory *inventory, FILE *out, struct error *error);
