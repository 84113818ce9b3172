/*
 * The jobs that have been on this node since it booted. Slurm can list a node's jobs only by sending the whole job
 * table, which a thousand nodes must not ask for at once.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Records that a job starts now. */
void node_jobs_add(uint32_t job);

/* The same for a step of it, which counts as present until this process ends. */
void node_jobs_add_step(uint32_t job);

bool node_jobs_has_step(uint32_t job);

/* Whether any other job has a step here, or has started one since an uptime. */
bool node_jobs_has_other(uint32_t job, int64_t uptime);

/*
 * Lists the jobs that may have been here since an uptime, latest first: those that have a step here, those that
 * started since, and the last one before. Returns how many.
 */
size_t node_jobs_since(int64_t uptime, uint32_t *jobs, size_t most);
