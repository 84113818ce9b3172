/* The system log: the only voice of the programs that Slurm runs, since it shows their output to nobody. */
#pragma once

#include <stdint.h>
#include <syslog.h>

/* Names the node, and the job unless it is 0, that every later line is about. */
void log_open(const char *node, uint32_t job);

/* The same for the node and the job that Slurm names in the environment. */
void log_open_for_slurm(void);

void log_line(int priority, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Logs a failure of our own. */
void log_failure(const char *text);
