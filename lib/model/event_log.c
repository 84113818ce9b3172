#include "model/event_log.h"

#include <string.h>

#include "util/macros.h"

/* Two checks' dates for the same instant can differ by this much. */
#define ROUNDING_SECONDS 2

static void drop_oldest(struct event_log *log)
{
	memmove(log->events, log->events + 1, --log->count * sizeof(*log->events));
}

static bool is_alike(const struct link_event *one, const struct link_event *other)
{
	return one->kind == other->kind && strcmp(one->port, other->port) == 0 &&
	       strcmp(one->detail, other->detail) == 0;
}

static bool lengthens(struct link_event *burst, const struct link_event *added)
{
	if (added->kind != EVENT_ERRORS || !is_alike(burst, added) ||
	    added->after > burst->before + ROUNDING_SECONDS)
		return false;
	burst->count = MIN(burst->count + added->count, UINT32_MAX);
	burst->before = MAX(burst->before, added->before);
	memcpy(burst->jobs, added->jobs, sizeof(burst->jobs));
	return true;
}

void event_log_add(struct event_log *log, const struct logged_event *added)
{
	for (unsigned i = log->count; i > 0; i--)
		if (lengthens(&log->events[i - 1].event, &added->event))
			return;
	if (log->count == LOGGED_EVENTS) {
		log->incomplete_before = MAX(log->incomplete_before, log->events[0].event.before);
		drop_oldest(log);
	}
	log->events[log->count] = *added;
	log->events[log->count++].serial = ++log->serial;
}

void event_log_expire(struct event_log *log, int64_t time)
{
	unsigned kept = 0;

	for (unsigned i = 0; i < log->count; i++)
		if (log->events[i].event.before >= time)
			log->events[kept++] = log->events[i];
	log->count = kept;
	if (log->incomplete_before < time)
		log->incomplete_before = 0;
}

void event_log_adopt(struct event_log *log, const struct node_note *note)
{
	int64_t first = log->count ? log->events[0].event.before : INT64_MAX;

	log->incomplete_before = MAX(log->incomplete_before, note->incomplete_before);
	for (unsigned i = note->event_count; i > 0; i--) {
		const struct link_event *event = &note->events[i - 1];

		if (event->before >= first)
			continue;
		if (log->count == LOGGED_EVENTS) {
			log->incomplete_before = MAX(log->incomplete_before, event->before);
			continue;
		}
		memmove(log->events + 1, log->events, log->count++ * sizeof(*log->events));
		log->events[0] = (struct logged_event){ .event = *event };
	}
}

struct logged_event *event_log_find(struct event_log *log, uint32_t serial)
{
	for (unsigned i = 0; i < log->count; i++)
		if (log->events[i].serial == serial)
			return &log->events[i];
	return NULL;
}

bool event_log_is_pending(const struct event_log *log)
{
	for (unsigned i = 0; i < log->count; i++)
		if (log->events[i].is_new || log->events[i].jobs[0])
			return true;
	return false;
}

bool event_log_is_unreviewed(const struct logged_event *logged)
{
	return logged->event.kind == EVENT_LOSS && logged->serial && !logged->reviews;
}

void event_log_to_note(const struct event_log *log, struct node_note *note)
{
	note->incomplete_before = log->incomplete_before;
	note->event_count = 0;
	for (unsigned i = 0; i < log->count; i++) {
		if (log->count - i > NOTE_MAX_EVENTS)
			note->incomplete_before = MAX(note->incomplete_before, log->events[i].event.before);
		else
			note->events[note->event_count++] = log->events[i].event;
	}
}

struct publication *event_log_publication(struct event_log *log, const char *node)
{
	struct publication *oldest = log->publications;

	for (struct publication *each = log->publications; each < log->publications + log->publication_count;
	     each++) {
		if (strcmp(each->node, node) == 0)
			return each;
		if (each->at < oldest->at)
			oldest = each;
	}
	struct publication *added =
		log->publication_count < NODES_OF_A_HOST ? &log->publications[log->publication_count++] : oldest;

	*added = (struct publication){ 0 };
	text_copy(added->node, sizeof(added->node), node);
	return added;
}
