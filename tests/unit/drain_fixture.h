/* The words in which tests of the drain rule speak of the simulated cluster. Hosts are given by number. */
#pragma once

#include "simulation.h"
#include "util/array.h"

#define CLUSTER_TEST(function) cmocka_unit_test_teardown(function, stop)

/* Starts a cluster whose nodes know their switches, and checks each once. */
void start(size_t count, const char *config);
int stop(void **state);

/* Each round is a health check of every node that is powered up. */
void rounds(unsigned count);
void job_start(size_t host);

void break_cables(size_t first, size_t last, enum cable cable);
void bounce(size_t first, size_t last, int64_t times);

/* The nodes in a drain of ours. */
const char *drained(void);
unsigned drain_count(void);
