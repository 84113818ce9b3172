#pragma once

#include <stdint.h>

/*
 * Ends an allocation of ours, unless srun has done so. srun tries once, so while the controller is away a detached
 * child goes on trying, for at most `limit`.
 */
void give_back_job(uint32_t job, int64_t limit);
