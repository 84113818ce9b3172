/* Which ports and which transport a node's jobs should be pointed at, and the variables that do it. */
#pragma once

#include "config/config.h"
#include "model/record.h"
#include "steer/combine.h"

struct steering {
	bool avoid[MAX_PORTS];
	bool leaves_no_rail;		/* no RDMA port remains, so only UCX is steered, which can use TCP */
	enum transport transport;	/* never TRANSPORT_AUTO */
	const struct adapter *psm_card; /* the True Scale or Omni-Path card in use, or NULL */
};

struct steer_node {
	const struct snapshot *snapshot;
	const struct verdict *verdict;
	const struct config *config;
	const struct steering *steering;
	const char *tcp_devices; /* those that an allow-list must keep; NULL if they are not known */
	bool tcp_has_bridge;	 /* one of those is a bridge, which newer releases of UCX do not list */
};

void steer_node_choose(const struct snapshot *snapshot, const struct verdict *verdict, const struct config *config,
		       struct steering *steering);

bool steer_node_avoids_any(const struct steering *steering, const struct snapshot *snapshot);

/* Fills in the record's variables, and what it says of PSM and of GID tables. */
void steer_node_record(const struct steer_node *node, struct record *record);

/* Makes those variables yield to the site's files, but for the ban on TCP, which a strict step sees to itself. */
void steer_node_yield(const struct config *config, const struct settings *site, struct variables *variables);

/* A list that would be empty, misread, or short of a device that jobs should keep is not set. */
void port_lists_set(const struct steer_node *node, struct variables *variables);
