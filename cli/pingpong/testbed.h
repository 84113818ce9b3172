/* The nodes and ports of one ping-pong, and all that was tried with them. Pure. */
#pragma once

#include "model/record.h"

#define MAX_ROUNDS 5
#define RING_ROUNDS 2 /* the first ones, which pair every port whatever is known of it */
#define ENDPOINT_SIZE 144

/* What came of a pair, from the worst to the best. */
enum outcome {
	OUTCOME_UNREACHABLE,
	OUTCOME_MTU, /* small packets got through, and full-sized ones did not */
	OUTCOME_PASSED,
};

/* One port's half of a pair in one round. */
struct trial {
	struct job_port *partner; /* NULL if the port sat the round out, or either end was lost in it */
	enum outcome outcome;
	bool in_ring;
	unsigned wave; /* in which it streams, from 1 */
	int64_t round_trip_ns;
	int64_t sent_bps; /* -1 if it was not measured */
};

/* Why a node or a port takes no further part. */
struct trouble {
	enum code code;
	enum severity severity; /* SEVERITY_OFF while there is none */
	bool at_fault;		/* the cause lies in the node, and not in the job's limits or the kind of device */
	char message[MESSAGE_SIZE];
};

/* The first thing that a port has yet to show that it can do. */
enum doubt {
	DOUBT_NONE,
	DOUBT_REACH,
	DOUBT_MTU,
	DOUBT_RATE,
};

/* What the trials so far say of a port. Only evidence_weigh() writes it. */
struct summary {
	enum doubt doubt;
	unsigned trial_count;
	bool reached;
	unsigned best_mtu;
	int64_t best_sent_bps, best_received_bps; /* -1 if none was measured */
	int64_t best_round_trip_ns;		  /* 0 if none was */
	int64_t usual_bps, usual_round_trip_ns;	  /* the medians of like ports; 0 if there are none */
	int64_t least_bps;			  /* below which it is slow */
	bool has_yardstick;			  /* some pair had no node on trial in it */
	unsigned peers;				  /* how many of those are in no doubt */
	bool leads_kind;	/* one port of each kind does, so that the output names each once */
	struct job_port *group; /* stands for all that full-sized packets connect it with */
	unsigned group_size;	/* kept by that port alone */
};

struct bus {
	uint32_t id;  /* the same for adapters that share a PCIe link; 0 for a software device */
	int64_t mbps; /* the most that its narrowest link was built for; 0 if that is not known */
};

struct job_port {
	struct job_node *node;
	char name[NAME_SIZE];
	enum layer layer;
	int64_t link_mbps;
	uint32_t model;
	struct bus bus;
	struct remote_port remote;
	unsigned mtu, pkey;	      /* 0 if the port could not be opened */
	char subnet[SUBNET_SIZE];     /* empty if it is not known */
	char endpoint[ENDPOINT_SIZE]; /* what this round's partner must be told, to connect to it */
	struct trouble trouble;
	struct trouble counters; /* what they showed after the traffic */

	unsigned rail;
	bool rail_is_guessed;
	unsigned place; /* among its rail's ports */
	struct trial trials[MAX_ROUNDS];
	struct summary summary;
};

struct task_state {
	uint32_t job; /* that it says it runs in */
	bool awaited;
	struct phrase ended; /* how it did, in srun's words; empty while it runs */
	bool ended_with_srun;
};

struct job_node {
	char name[NODE_NAME_SIZE]; /* first, for array_by_text() */
	char leaf[LABEL_SIZE];	   /* its switch in Slurm's topology; empty if there is none */
	char top[LABEL_SIZE];	   /* the highest switch above that */
	unsigned step;		   /* which starts its task */
	struct task_state task;
	bool on_trial; /* it is in doubt from the start, so its rates are no measure for others */
	struct trouble trouble;
	struct trouble own_check; /* what that fails for now, its past aside; outside a job only */
	unsigned port_count;
	struct job_port *ports; /* in natural order */
};

/* The ports, one to a node, that are to reach each other. */
struct rail {
	const struct job_port *model; /* the first that was put on it, whose name it goes by */
	unsigned count;
	struct job_port **ports; /* by leaf switch, and then by node */
	unsigned group_count;	 /* of two ports or more */
	bool split;		 /* a pair from two such groups has failed */
	bool severed;		 /* and not even small packets got through */
};

struct testbed {
	unsigned node_count, port_count, rail_count;
	struct job_node *nodes;	 /* in natural order */
	struct job_port **ports; /* rail by rail; with the rails, from rails_assign() */
	struct rail *rails;
	const struct job_node *model; /* a node of the commonest kind, or NULL if none has a port */
	int64_t min_bps;	      /* --min-rate, or 0 */
};

/* Makes a testbed of nodes that have no ports yet. A name may stand twice. */
void testbed_init(struct testbed *testbed, const char **names, size_t count);
void testbed_free(struct testbed *testbed);

/* Returns NULL if there is none of that name. */
struct job_node *testbed_find(const struct testbed *testbed, const char *name);

/* Gives a node that many blank ports, in place of any that it had. */
void testbed_set_ports(struct job_node *node, unsigned count);

/* Whether the port, and its node, still take part. */
bool testbed_is_usable(const struct job_port *port);

/* The most that its link and its PCIe slot allow. */
int64_t testbed_top_mbps(const struct job_port *port);

/* Whether two ports may be on one leaf switch: neither Slurm's topology nor their cables say otherwise. */
bool testbed_share_leaf(const struct job_port *port, const struct job_port *other);

/* Whether a node's own check finds this in its history, and not in the state that it is in. */
bool testbed_is_past(enum code code);

/* Keeps the first trouble, of which later ones are the result. */
void testbed_set_trouble(struct trouble *trouble, enum code code, enum severity severity, bool at_fault,
			 const char *format, ...) __attribute__((format(printf, 5, 6)));

/* The same, for a test that could not be made and is no fault of the node. */
#define testbed_set_unknown(trouble, ...)                                                                          \
	testbed_set_trouble(trouble, CODE_UNREADABLE, SEVERITY_UNKNOWN, false, __VA_ARGS__)

/* Sorts the values, and returns the commonest, or 0 if there are none. A tie goes to the larger. */
int64_t testbed_commonest(int64_t *values, size_t count, unsigned *times);
