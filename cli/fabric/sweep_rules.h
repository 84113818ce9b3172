/* From a sweep of the subnet to its bad links, by the rules that a node applies to itself. Pure. */
#pragma once

#include "cli/fabric/subnet.h"
#include "rules/thresholds.h"

/* How the cabling differs from a file. */
enum change {
	CHANGE_NONE,
	CHANGE_MISSING_SWITCH,
	CHANGE_MISSING_LINK,
	CHANGE_SWAPPED,
	CHANGE_MOVED,
	CHANGE_STRANGER, /* the port leads to one that has no link in the file */
	CHANGE_REPLACED_SWITCH,
	CHANGE_NEW_LINK,
};

/* The worst that is wrong with one link, or one change in the cabling. What is missing is a port of the file. */
struct fault {
	enum code code;
	enum severity severity;
	const struct subnet_port *port; /* the end that stands for the link; port 0 for a whole switch */
	const struct subnet_port *peer; /* NULL if it is silent; from the earlier sweep if the link is lost */
	enum change change;
	const struct subnet_port *expected_port,
		*expected_peer; /* what the file has on the peer, and on the port */
	enum state state;
	struct rate rate;
	struct link_limits limits; /* of its host */
	char message[MESSAGE_SIZE];
	const char *why_not_drain; /* why its host is not to be drained for it, or NULL */
	char action[MESSAGE_SIZE]; /* what came of a wish to drain it; empty if there was none */
};

/* What a comparison with a file finds besides faults. */
struct cabling_summary {
	unsigned links; /* in the file; 0 if there is none */
	unsigned kept_links, new_links;
	size_t off_host_count;
	const char **off_hosts; /* sorted; they have no link, on a switch that is there */
};

struct sweep_verdict {
	const struct subnet *subnet;
	const struct subnet *before; /* the sweep at the start of a watch, or NULL */
	enum severity severity;	     /* at least SEVERITY_INFO */
	struct ruling sm;
	struct cabling_summary cabling;
	size_t fault_count;
	struct fault *faults; /* the worst first */
};

/* Judges the link that a port stands for, or stood for before. Returns whether it has a fault under that config. */
bool sweep_judge_link(const struct sweep_verdict *verdict, const struct subnet_port *port,
		      const struct config *config, struct fault *fault);

/* Judges the subnet manager, sorts the faults, and gives the verdict. */
void sweep_conclude(struct sweep_verdict *verdict, const struct config *config);

bool sweep_leads_to_adapter(const struct fault *fault);

/* Whether the link would have no flap without the losses that were shared. */
bool sweep_flap_is_shared(const struct sweep_verdict *verdict, const struct fault *fault);

/* The name of the host on the link, or "". */
const char *sweep_host(const struct fault *fault);

/* What that host calls its port: "mlx5_0:1". */
struct end_name sweep_port_name(const struct subnet_port *port);

bool sweep_endangers_fabric(const struct fault *fault);

/*
 * Adds each difference from a file to the verdict's faults, which need room for one per port of either subnet, and
 * fills in its summary of the cabling. Fails if the two have no node in common.
 */
int cabling_compare(struct subnet *expected, struct subnet *present, struct sweep_verdict *verdict,
		    struct error *error);

/* Applies the config of such a fault's host. Returns whether anything is left of the fault. */
bool cabling_apply_config(struct fault *fault, const struct config *config);
