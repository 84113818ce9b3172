/*
 * What the trials prove. A pair that passes proves both its ports, and one that fails proves nothing by itself. It
 * counts against a port only if the partner is a witness: one that has done, with another, what this pair could
 * not. Pure.
 */
#pragma once

#include "cli/pingpong/testbed.h"

#define WITNESSES_NEEDED 2
#define RATE_TRIES 3
#define SLOW_PERCENT 80

/* Works out the summary of every port and the groups of every rail. Returns -1 for lack of memory. */
int evidence_weigh(struct testbed *testbed);

/* The best that the port has done in its worse direction; -1 if no rate was measured. */
int64_t evidence_rate(const struct job_port *port);

/* The same in the ring alone, and of the port's pair in one round. */
int64_t evidence_ring_rate(const struct job_port *port);
int64_t evidence_pair_rate(const struct job_port *port, unsigned round);

/* How bad its best is, for a port that is slow. */
enum severity evidence_rate_severity(const struct testbed *testbed, const struct job_port *port);

/* Whether the port's pair of that round did less than two such ports should. */
bool evidence_failed(const struct job_port *port, unsigned round);
bool evidence_ever_failed(const struct job_port *port);

/* Whether it failed in that round, by more than a warning's worth, with a partner that is in no doubt. */
bool evidence_lapsed(const struct testbed *testbed, const struct job_port *port, unsigned round);

/* How often two ports were paired, and how often of those full-sized packets got through. */
unsigned evidence_meetings(const struct job_port *port, const struct job_port *other, unsigned *passes);

bool evidence_can_witness(const struct job_port *witness, const struct job_port *suspect);

/* Lists the witnesses with which the port has failed, each once, and returns their number. */
unsigned evidence_witnesses(const struct job_port *port, const struct job_port *witnesses[MAX_ROUNDS]);

/* Whether one of those witnesses is in the group. */
bool evidence_tried_group(const struct job_port *port, const struct job_port *group);

/* Whether all those witnesses are known to be on other leaf switches, so that busy uplinks could have slowed it. */
bool evidence_only_from_afar(const struct job_port *port);

/* Whether the port has passed all that was tried, on a rail that is in one piece. */
bool evidence_is_sound(const struct testbed *testbed, const struct job_port *port);

/* Whether the fault is proven to be this port's. */
bool evidence_convicts(const struct testbed *testbed, const struct job_port *port);

/* Whether the port belongs to a group, as one that has reached nobody does not. */
bool evidence_in_group(const struct job_port *port);
