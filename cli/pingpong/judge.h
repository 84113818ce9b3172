/* From the trials to a verdict: who is tried with whom, what that shows, and what it proves of a node. Pure. */
#pragma once

#include "cli/pingpong/testbed.h"

/*
 * Puts every port on a rail, by subnet where that tells them apart and else by order, and fills in the testbed's
 * lists.
 */
void rails_assign(struct testbed *testbed);

/* How many rounds the ring takes. */
unsigned pairing_ring_rounds(const struct testbed *testbed);

/*
 * Gives each port at most one partner in trials[round], from the trials of the rounds before. Returns the number of
 * pairs. A round with no pairs may be followed by one that has some.
 */
unsigned pairing_plan(struct testbed *testbed, unsigned round);

/*
 * The pairs of a round stream in waves, so that a node's own ports do not slow each other. In the ring, ports that
 * share a PCIe link go in different waves. Later rounds decide who is blamed, and there all of a node's ports do,
 * since not all that they share can be seen. Sets `wave` in the trials of a planned round, and returns the last.
 */
unsigned pairing_plan_waves(struct testbed *testbed, unsigned round);

/*
 * A pair that passes proves both its ports, and one that fails proves nothing by itself. It counts against a port
 * only if the partner is a witness: one that has done, with another, what this pair could not.
 */
#define WITNESSES_NEEDED 2
#define RATE_TRIES 3
#define SLOW_PERCENT 80

/* Works out the summary of every port and the groups of every rail. */
void evidence_weigh(struct testbed *testbed);

/* The best that the port has done in its worse direction; -1 if no rate was measured. */
int64_t evidence_rate(const struct job_port *port);

/* The same of the port's pair in one round. */
int64_t evidence_pair_rate(const struct job_port *port, unsigned round);

/* How bad its best is, for a port that is slow. */
enum severity evidence_rate_severity(const struct testbed *testbed, const struct job_port *port);

/* Whether the port's pair of that round did less than two such ports should. */
bool evidence_failed(const struct job_port *port, unsigned round);
bool evidence_ever_failed(const struct job_port *port);

/* Whether it failed in that round, by more than a warning's worth, with a partner that has done better. */
bool evidence_lapsed(const struct testbed *testbed, const struct job_port *port, unsigned round);

/* Whether a real adapter's best is under a quarter of what its link and slot allow. --min-rate replaces that. */
bool evidence_under_floor(const struct testbed *testbed, const struct job_port *port);

/* Whether a port that is in no doubt was slow at its last try, which other flows on the path may explain. */
bool evidence_wants_retest(const struct testbed *testbed, const struct job_port *port);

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

struct job_finding {
	enum code code;
	enum severity severity;
	const struct job_node *node; /* NULL if no one node is to blame */
	const struct job_port *port; /* NULL if it is about a whole node, or none */
	bool at_fault;		     /* the job would do better without the node */
	char *message;
	char action[MESSAGE_SIZE];			      /* what --drain did about it; empty for nothing */
	char node_name[NODE_NAME_SIZE], port_name[NAME_SIZE]; /* which outlast the testbed, unlike the pointers */
};

struct findings {
	size_t count;
	struct job_finding *items;
};

/* Adds a copy of the finding, with this message. */
void findings_add(struct findings *findings, struct job_finding finding, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

/*
 * Both want a testbed that was weighed after its last trial. The first names a port if the fault is proven to be
 * its own, and else the pair or the groups. The second names where nodes differ from the commonest value.
 */
void blame_judge(const struct testbed *testbed, struct findings *findings);
void mismatch_judge(const struct testbed *testbed, struct findings *findings);

/* Drops those that are turned off, and puts the worst first. */
void findings_sort(struct findings *findings);

/* At least SEVERITY_INFO. */
enum severity findings_worst(const struct findings *findings);

/* The nodes at fault at least this badly, as a hostlist to free; empty for none. */
char *findings_nodes_at_fault(const struct findings *findings, enum severity least);

void findings_free(struct findings *findings);

/* "388 Gb/s", "2.1 Mb/s" */
struct phrase findings_rate(int64_t bps);

/* "3.1 us", "1.2 ms" */
struct phrase findings_time(int64_t ns);

/* What a test proves of one node: that it can serve, that it cannot, or neither. */
struct proof {
	struct node_finding finding; /* SEVERITY_INFO for a pass */
	bool is_conclusive;	     /* a pass, or a fault that counts against the node */
	struct job_finding *fault;   /* among the findings, if a port failed in a way that only traffic shows */
	const char *spared;	     /* why that does not count against it, as it follows "as"; or NULL */
	bool is_in_a_piece;	     /* nothing else was found, but one of its rails is split into groups */
	int64_t bps;		     /* of its slowest port; 0 if that was not measured */
};

/* `ours` is the reason for which we have drained it, or NULL. The findings must be sorted. */
struct proof proof_judge(const struct testbed *testbed, const struct findings *findings,
			 const struct job_node *node, const struct reason *ours);

/* `why` follows "as". */
struct proof proof_untested(const char *why);

/* Whether a test with traffic made the drain, for a fault that a ping-pong would show again. */
bool proof_is_pingpongs_drain(const struct reason *ours);
