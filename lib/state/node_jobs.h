/*
 * The jobs that have been on this node since it booted. Slurm can list a node's jobs only by sending the whole job
 * table, which a thousand nodes must not ask for at once.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Notes that a job, or a step of it, starts now. */
void node_jobs_note_start(uint32_t job);

/* The same, and the job counts as present until this process ends. */
void node_jobs_hold(uint32_t job);

/*
 * Lists the jobs that may have been here since an uptime, latest first: those that are held, those that started
 * since, and the last one before. Returns how many.
 */
size_t node_jobs_since(int64_t uptime, uint32_t *jobs, size_t most);
