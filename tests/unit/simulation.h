/*
 * A cluster whose nodes run the real rules and the real drain decision, against a controller that is a table in
 * memory. Checks that fall together take their steps in a random order.
 */
#pragma once

#include "drain/drain.h"
#include "fixture.h"

#define INTERVAL (2 * MINUTE)
#define EPOCH INT64_C(1800000000)

#define for_each_episode(each, episodes) for_each_in(each, (episodes)->items, (episodes)->count)

enum cable {
	CABLE_SOUND,
	CABLE_DEAD,
	CABLE_FLAPPING,
	CABLE_NARROW, /* at 1X NDR */
	CABLE_SDR,    /* at 1X SDR */
};

struct host {
	struct phrase name;
	struct history history;
	struct moment booted; /* the boot, and the simulation's time then */
	int64_t checked_at, lost_answer_at;

	/* The truth about its link. */
	enum cable cable;
	unsigned leaf;
	bool leaf_is_dead, lacks_sm;
	int64_t losses;
	bool was_seen_active; /* by a check that its history still holds */

	char *comment, *reason;
	const char *admins_text;
	bool loses_drains_answer;
	bool is_uncounted; /* its drain was not made under the cap: it was exempt, or its check died half-way */
};

struct cluster {
	int64_t now;
	struct config config;
	size_t count;
	struct host *hosts;
	struct node_table table; /* in the order of the hosts */
	struct node_names members;
	bool knows_switches;
	bool is_hostile; /* calls fail now and then, and admins act in the middle of checks */
	bool is_away;	 /* the controller answers no call */
	unsigned table_loads;

	/* Is told of each check that has changed a drain, once those that ran with it are over. */
	void (*changed)(size_t host, const struct drain *drain);
};

extern struct cluster cluster;

void cluster_start(size_t count, const char *config);
void cluster_stop(void);

/* Begins a check, which cluster_finish_checks() ends at the latest. */
void cluster_check(size_t host, enum drain_caller caller);
void cluster_finish_checks(void);

void cluster_boot(size_t host, bool loses_disk);

/* As an admin: NULL resumes the node. */
void cluster_set_reason(size_t host, const char *reason);
void cluster_set_comment(size_t host, const char *text);

/* Whether its link is ACTIVE at its full rate. */
bool cluster_has_link(const struct host *host);
bool cluster_has_lost_fabric(const struct host *host);
