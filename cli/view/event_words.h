/* Link events, as `status` and `job` both print them. */
#pragma once

#include "cli/common/json_out.h"
#include "cli/view/cluster_view.h"

/* "in a fabric event", "during maintenance", or nothing. */
const char *event_words_cause(const struct noted_event *noted);

/* Prints "mlx5_3:1 lost its link at about 22:13 MORE (switch leaf-03 port 2)", and any cause but the node's own. */
void event_words_print(const struct noted_event *noted, const char *more, FILE *out);

/* Prints "switch leaf-03: 18 of its 20 hosts lost their links at about 22:13". */
void event_words_print_shared(const struct shared_loss *shared, FILE *out);

void event_words_add_json(struct json_object *item, const struct noted_event *noted);
void event_words_add_shared_json(struct json_object *item, const struct shared_loss *shared);
