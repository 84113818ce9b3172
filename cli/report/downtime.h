/* What our drains have cost over a period, by link, by switch and by code, from slurmdbd's events. */
#pragma once

#include "cli/common/paint.h"
#include "cli/slurm/accounting.h"
#include "cli/view/event_words.h"
#include "cli/view/past_reason.h"

/* A drain that an admin took over is known by its first event, so events are needed from this long before. */
#define DOWNTIME_LOOK_BACK (30 * DAY)

/* One drain, from our reason until the node was back, whatever became of the reason meanwhile. */
struct downtime_drain {
	const char *node;
	struct node_finding finding;
	int64_t start, end;	    /* `end` is 0 while it lasts */
	int64_t seconds;	    /* within the period */
	int64_t taken_over_seconds; /* those of them under an admin's reason */
	bool is_in_outage;	    /* it is put down to an outage of its switch */
	bool starts_outage;
};

struct downtime_tally {
	struct downtime_drain latest;
	size_t drains, open_drains;
	size_t outages, outage_drains;
	size_t repairs;		/* the drains that ended within the period */
	int64_t repair_seconds; /* their median length */
	int64_t seconds, taken_over_seconds;
	char codes[MESSAGE_SIZE]; /* separated by commas */
	struct hosts nodes;
};

enum downtime_key {
	BY_NOTHING, /* one tally of all, if there is any drain */
	BY_LINK,    /* without the drains of a switch's outage */
	BY_SWITCH,  /* without the drains that name none */
	BY_CODE,
	DOWNTIME_KEY_COUNT,
};

struct downtime {
	struct period period;
	struct downtime_drain *drains;
	size_t drain_count;
	struct downtime_table {
		struct downtime_tally *rows; /* the most drains first, and then the most time */
		size_t count;
	} tables[DOWNTIME_KEY_COUNT];

	const struct cluster_view *view; /* NULL if the nodes' notes could not be read */
	struct link_tally *undrained;	 /* the links that had events and no drain, the most first */
	size_t undrained_count;
};

/* The events and the view must outlive the result. */
void downtime_tally(struct downtime *downtime, const struct node_event *events, size_t count, struct period period,
		    const struct cluster_view *view);
void downtime_free(struct downtime *downtime);

void downtime_print(const struct downtime *downtime, FILE *out);
void downtime_print_json(const struct downtime *downtime, FILE *out);
