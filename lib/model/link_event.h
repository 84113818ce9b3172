/* Something that happened to a link, as a node logs and publishes it. */
#pragma once

#include "model/port_query.h"

enum event_kind {
	EVENT_LOSS,
	EVENT_ERRORS,	   /* a burst of them; the detail is the counter's noun */
	EVENT_RETRIES,	   /* transport retries were exhausted, which ends a queue pair */
	EVENT_CARD,	   /* the detail is the new card's GUID */
	EVENT_FIRMWARE,	   /* the detail is the new version */
	EVENT_SWITCH_PORT, /* the detail is the old switch port */
	EVENT_SLOWER,	   /* the link fell in width or speed, or a PCIe link did; the detail says how far */
	EVENT_TIMEOUTS,	   /* a burst of transport timeouts or retransmits; the detail is the noun */
	EVENT_ADDRESS,	   /* the detail is what was lost */
	EVENT_DRIVER,	   /* records in the kernel's log; the detail is what they tell of */
	EVENT_PCIE,	   /* a burst of AER errors; the detail is the noun */
	EVENT_KIND_COUNT,
};

/* Only a loss with CAUSE_OWN counts against a node. */
enum event_cause {
	CAUSE_OWN,
	CAUSE_FABRIC,
	CAUSE_MAINTENANCE,
	CAUSE_COUNT,
};

#define EVENT_JOBS 4
#define EVENT_LIFE (7 * DAY)
#define PROLOG_SECONDS 20 /* from a job's start time to the end of its prolog's check, at most */

struct link_event {
	enum event_kind kind;
	enum event_cause cause;
	char port[NAME_SIZE]; /* a device, for a card or its firmware */
	int64_t count;
	int64_t after, before; /* the two checks between which it happened, in Unix time */
	struct remote_port remote;
	char detail[LABEL_SIZE];
	uint32_t jobs[EVENT_JOBS]; /* the last to start on the node before it was found; 0 for none */
};

#define EVENT_TEXT_SIZE 400

/* "loss", "errors", ..., and "own", "fabric" or "maintenance". */
extern const char *const link_event_kinds[EVENT_KIND_COUNT];
extern const char *const link_event_causes[CAUSE_COUNT];

/* Whether it can slow or end a job. A new card, firmware or switch port cannot. */
bool link_event_hurts(const struct link_event *event);

/* The noun for counting events that hurt jobs: "loss", "error burst". NULL for the other kinds. */
extern const char *const link_event_nouns[EVENT_KIND_COUNT];

/* Whether it is a burst: errors or log records that stay one event for as long as they go on. */
bool link_event_is_burst(const struct link_event *event);

/* Whether cancelling a job can cause it, as ranks keep sending to peers that have gone. */
bool link_event_may_be_routine(const struct link_event *event);

enum overlap {
	OVERLAP_NONE,
	OVERLAP_MAYBE,
	OVERLAP_SURE,
};

/* Whether it happened while a job was on the event's node. `end` is 0 for a job that still runs. */
enum overlap link_event_overlap(const struct link_event *event, uint32_t job, int64_t start, int64_t end);

/* Writes "mlx5_3:1 lost its link WHEN (switch leaf-03 port 2)". `when` may be empty. */
void link_event_describe(const struct link_event *event, const char *when, char text[EVENT_TEXT_SIZE]);
