/* Which ports and which transport a node's jobs should be pointed at, and the variables that do it. */
#pragma once

#include "config/config.h"
#include "model/record.h"
#include "model/verdict.h"
#include "steer/combine.h"

#define PORT_LIST_SIZE 16384

struct steering {
	bool avoid[MAX_PORTS];
	bool leaves_no_rail;		/* so only UCX is steered, which has TCP to go on with */
	enum transport transport;	/* never TRANSPORT_AUTO */
	const struct adapter *psm_card; /* the one whose transport it is, or NULL */
};

void steer_node_choose(const struct snapshot *snapshot, const struct verdict *verdict, const struct config *config,
		       struct steering *steering);

bool steer_node_avoids_any(const struct steering *steering, const struct snapshot *snapshot);

struct steer_node {
	const struct snapshot *snapshot;
	const struct verdict *verdict;
	const struct config *config;
	const struct steering *steering;
	const char *tcp_devices; /* those that an allow-list must keep; NULL if they are not known */
	bool tcp_has_bridge;	 /* which only older releases of UCX use */
};

/* Fills in the record's variables, and what it says of PSM and of GID tables. */
void steer_node_record(const struct steer_node *node, struct record *record);

/*
 * Makes those variables respect the site's files. The ban on TCP is too rarely needed for that, and is left to the
 * step.
 */
void steer_node_yield(const struct config *config, const struct settings *site, struct variables *variables);
