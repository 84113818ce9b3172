/* What a node remembers of its week beside its link events: its failures, drains, tests and reboots. */
#pragma once

#include "model/reason.h"

/* A note has room for fewer. So if the history has dropped one, the note says too that it is incomplete. */
#define REMEMBERED_EPISODES 64

enum episode_kind {
	EPISODE_FAILURE, /* it failed its check, and was in no drain of ours */
	EPISODE_DRAIN,
	EPISODE_TEST_PASSED,
	EPISODE_TEST_FAILED,
	EPISODE_REBOOT, /* from the last check before it to the first after it; nobody saw what happened between */
	EPISODE_KIND_COUNT,
};

/* Why a node that fails is in service. */
enum why_in_service {
	IN_SERVICE_NONE, /* it is sound, or drained */
	IN_SERVICE_FIRST_FAILURE,
	IN_SERVICE_OBSERVE,
	IN_SERVICE_MAX_DRAINED,
	IN_SERVICE_FABRIC_EVENT, /* only in the notes of release 0.1.0 */
	IN_SERVICE_MAINTENANCE,
	IN_SERVICE_NODE_BUSY,
	IN_SERVICE_OUTAGE, /* so many nodes fail that it waits for its turn to count the drains */
	IN_SERVICE_COUNT,
};

enum episode_end {
	END_NONE, /* it lasts, or the next episode took its place, or the node did not see its end */
	END_PASSED,
	END_RETURNED, /* by the health check */
	END_RESUMED,  /* by an admin, by `verify` or by Slurm */
	END_TAKEN_OVER,
	END_COUNT,
};

extern const char *const episode_kinds[EPISODE_KIND_COUNT];
extern const char *const why_in_service_names[IN_SERVICE_COUNT];
extern const char *const episode_ends[END_COUNT];

struct episode {
	enum episode_kind kind;
	int64_t from, until;	     /* in Unix time; `until` is 0 while it lasts */
	struct node_finding finding; /* as it was at the start; nothing for a test that was passed */
	enum why_in_service why_in_service;
	bool waits_for_admin; /* no health check lifts the drain, or would have lifted it */
	enum episode_end end;
	unsigned repeats; /* how many more tests in a row had the same result */
};

/* All zero is an empty one. At most one of its episodes lasts. */
struct episodes {
	struct episode *items; /* the reboots, which give way first, and then the others; each oldest first */
	size_t count;
};

bool episode_is_test(const struct episode *episode);

/* Whether two episodes are of one kind, for one code on one port. */
bool episode_is_like(const struct episode *one, const struct episode *other);

/* Whether a job was on the node when a drain began, or during a failure or reboot. `end` is 0 while it runs. */
bool episode_met_job(const struct episode *episode, int64_t start, int64_t end);

/* The episode that lasts, or NULL. */
struct episode *episodes_current(const struct episodes *episodes);

/* The same, if it is a drain. */
const struct episode *episodes_drain(const struct episodes *episodes);

/* Adds an episode. If there is no room, the oldest that has ended is dropped. */
void episodes_add(struct episodes *episodes, const struct episode *added);

/* Adds a test with traffic. A finding of SEVERITY_FAIL is what it failed for, and any other is a pass. */
void episodes_add_test(struct episodes *episodes, const struct node_finding *finding, int64_t unix_time);

/* Drops those that ended over a week ago. */
void episodes_expire(struct episodes *episodes, int64_t unix_time);

/* Adds the missing episodes from the node's note, as after a boot without a disk. `written` is the note's date. */
void episodes_adopt(struct episodes *episodes, const struct episodes *noted, int64_t written);
