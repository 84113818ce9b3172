/* Link events and episodes, as `status`, `job` and `explain NODE` print them. */
#pragma once

#include "cli/common/json_out.h"
#include "cli/view/cluster_view.h"

/* "in a fabric event", "during maintenance", or nothing. */
const char *event_words_cause(const struct noted_event *noted);

/*
 * Prints "mlx5_3:1 lost its link at about 22:13 MORE (switch leaf-03 port 2)", and any cause but the node's own.
 * If `more` is NULL, the time is left out.
 */
void event_words_print(const struct noted_event *noted, const char *more, FILE *out);

/* Prints "switch leaf-03: 18 of its 20 hosts lost their links at about 22:13". */
void event_words_print_shared(const struct shared_event *shared, FILE *out);

/* Prints "was drained for errors: mlx5_3:1 had 1600 symbol errors in 8m, ...". */
void event_words_print_episode(const struct episode *episode, FILE *out);

void event_words_add_episode_json(struct json_object *item, const char *node, const struct episode *episode);
void event_words_add_json(struct json_object *item, const struct noted_event *noted);
void event_words_add_shared_json(struct json_object *item, const struct shared_event *shared);

/* One port's events that can hurt a job, without its shared losses. */
struct link_tally {
	const struct noted_event *latest;
	int64_t counts[EVENT_KIND_COUNT];
	int64_t total;
};

/* Returns the links that had such events, the most first, for the caller to free. */
struct link_tally *link_tally_rank(const struct cluster_view *view, size_t *count);

/* Prints a line: "  n1: mlx5_3:1 had 3 losses, the latest at about 06:58 (switch leaf-03 port 1)". */
void link_tally_print(const struct link_tally *link, FILE *out);
