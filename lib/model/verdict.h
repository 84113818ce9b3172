/* What the rules made of a snapshot. */
#pragma once

#include "model/port_query.h"

#define MAX_FINDINGS (4 * MAX_PORTS)
#define MESSAGE_SIZE 200

struct finding {
	enum code code;
	enum severity severity;
	const struct adapter *adapter;	  /* NULL if it is about none that is there */
	const struct port *port;	  /* NULL if it is about a whole adapter */
	const struct remote_port *remote; /* of that port, or NULL */
	enum layer layer;		  /* LAYER_INFINIBAND if it touches any such port */
	bool fixed;			  /* Fail= and Warn= cannot raise it, as it proves no fault */
	char subject[NAME_SIZE];	  /* a port, a device or a PCI address; empty for the whole node */
	char message[MESSAGE_SIZE];	  /* what was seen and what was expected; it reads on from the subject */
};

/* What a port is to a job. */
enum use {
	USE_NONE,    /* not ACTIVE or not known, so libraries skip it by themselves */
	USE_GOOD,    /* carries the job's traffic */
	USE_SPARE,   /* harmless, and kept for jobs, but no rail: it has no address, or it is not judged */
	USE_FAILING, /* ACTIVE, with a failing finding */
	USE_HARMFUL, /* ACTIVE, and never meant for jobs */
};

struct verdict {
	enum severity severity; /* at least SEVERITY_INFO */
	enum use uses[MAX_PORTS];
	struct port_query queries[MAX_PORTS]; /* this check's answers, or else recent ones from the history */
	unsigned finding_count;
	struct finding findings[MAX_FINDINGS]; /* sorted by verdict_compare() */
};

#define for_each_finding(each, verdict) for_each_in(each, (verdict)->findings, (verdict)->finding_count)

/* A finding's subject as people read it. */
const char *verdict_subject(const char *subject);

/* Orders findings for qsort(): the worst first, then by code, then in the natural order of their subjects. */
int verdict_compare(const void *one, const void *other);

/* Whether the finding is about this port, or about its whole adapter. */
bool verdict_touches(const struct finding *finding, const struct snapshot *snapshot, const struct port *port);

/* Whether there is a finding of that code and at least that severity. */
bool verdict_has(const struct verdict *verdict, enum code code, enum severity severity);

bool verdict_has_usable_port(const struct verdict *verdict, const struct snapshot *snapshot);

/* Whether a job can send through some port now: a good one, or one that fails only for `flap` or `errors`. */
bool verdict_has_working_port(const struct verdict *verdict, const struct snapshot *snapshot);

/* Whether the node fails for a link at 1X SDR. */
bool verdict_endangers_fabric(const struct verdict *verdict);
