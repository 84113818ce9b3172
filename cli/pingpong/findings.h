/* What a ping-pong found, in words. Pure. */
#pragma once

#include "cli/pingpong/testbed.h"

struct job_finding {
	enum code code;
	enum severity severity;
	const struct job_node *node; /* NULL if no one node is to blame */
	const struct job_port *port; /* NULL if it is about a whole node, or none */
	bool at_fault;		     /* the job would do better without the node */
	char *message;
	char action[MESSAGE_SIZE]; /* what --drain did about it; empty for nothing */
};

struct findings {
	size_t count;
	struct job_finding *items;
	bool out_of_memory; /* so some are missing */
};

/* Adds a copy of the finding, with this message. */
void findings_add(struct findings *findings, struct job_finding finding, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

/* Drops those that are turned off, and puts the worst first. */
void findings_sort(struct findings *findings);

/* At least SEVERITY_INFO. */
enum severity findings_worst(const struct findings *findings);

/* The nodes at fault at least this badly, as a hostlist to free: empty for none, NULL for no memory. */
char *findings_nodes_at_fault(const struct findings *findings, enum severity least);

/* A finding about a node, in the form of a drain reason. */
void findings_summarize(const struct job_finding *finding, char summary[SUMMARY_SIZE]);

void findings_free(struct findings *findings);

/* "388 Gb/s", "2.1 Mb/s" */
struct phrase findings_rate(int64_t bps);

/* "3.1 us", "1.2 ms" */
struct phrase findings_time(int64_t ns);
