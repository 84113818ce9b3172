#include "model/event_log.h"

static bool lengthens(struct logged_event *burst, const struct logged_event *added)
{
	if (!link_event_is_burst(&added->event) || burst->event.kind != added->event.kind ||
	    added->since > burst->found || strcmp(burst->event.port, added->event.port) != 0 ||
	    strcmp(burst->event.detail, added->event.detail) != 0)
		return false;
	burst->event.count = MIN(burst->event.count + added->event.count, UINT32_MAX);
	burst->event.before = 0;
	burst->found = added->found;
	return true;
}

/* Drops the oldest event that does not count towards `flap`, or else the oldest. */
static void drop_least_needed(struct event_log *log)
{
	struct logged_event *dropped = log->events;

	for (struct logged_event *logged = log->events + log->count; logged-- > log->events;)
		if (!logged->is_new && !event_log_counted(logged))
			dropped = logged;
	log->incomplete_before = MAX(log->incomplete_before, dropped->event.before);
	ARRAY_REMOVE(log->events, log->count, dropped);
}

void event_log_add(struct event_log *log, const struct logged_event *added)
{
	for_each_logged(logged, log)
		if (lengthens(logged, added))
			return;
	if (log->count >= LOGGED_EVENTS)
		drop_least_needed(log);
	ARRAY_PUSH(log->events, log->count, *added);
}

void event_log_expire(struct event_log *log, int64_t unix_time, int64_t lifetime)
{
	int64_t oldest = unix_time - EVENT_LIFE / SECOND;

	for (size_t i = log->count; i-- > 0;) {
		struct logged_event *logged = &log->events[i];

		if (logged->event.before < oldest && (!logged->flaps || lifetime - logged->since > DAY))
			ARRAY_REMOVE(log->events, log->count, logged);
	}
	if (log->incomplete_before < oldest)
		log->incomplete_before = 0;
}

void event_log_adopt(struct event_log *log, const struct link_event *events, size_t count)
{
	int64_t first = INT64_MAX;

	for_each_logged(logged, log)
		first = MIN(first, logged->event.before);
	while (count-- > 0) {
		if (events[count].before >= first)
			continue;
		if (log->count >= LOGGED_EVENTS || !ARRAY_ADD(log->events, log->count)) {
			log->incomplete_before = MAX(log->incomplete_before, events[count].before);
			continue;
		}
		memmove(log->events + 1, log->events, (log->count - 1) * sizeof(*log->events));
		log->events[0] = (struct logged_event){ .event = events[count] };
	}
}

bool event_log_is_pending(const struct event_log *log)
{
	for_each_logged(logged, log)
		if (logged->is_new || logged->jobs[0])
			return true;
	return false;
}

int64_t event_log_counted(const struct logged_event *logged)
{
	return MAX(logged->flaps - logged->discounted, 0);
}

bool event_log_is_on(const struct logged_event *logged, const char *adapter, unsigned port)
{
	return (!port || logged->port == port) && (!adapter || strcmp(logged->adapter, adapter) == 0);
}

int64_t event_log_flaps(const struct event_log *log, const char *adapter, unsigned port, int64_t since)
{
	int64_t flaps = 0;

	for_each_logged(logged, log)
		if (logged->since >= since && event_log_is_on(logged, adapter, port))
			flaps += event_log_counted(logged);
	return flaps;
}

void event_log_forgive(struct event_log *log, const char *adapter, unsigned port)
{
	for_each_logged(logged, log)
		if (event_log_is_on(logged, adapter, port))
			logged->flaps = 0;
}
