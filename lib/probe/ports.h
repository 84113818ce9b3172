#pragma once

#include "probe/sysfs.h"

/* Reads an adapter's ports, each as far as its role allows and its state makes useful. */
void ports_read(const struct device *device);
