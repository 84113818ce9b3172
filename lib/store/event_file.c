#include "store/event_file.h"

#include "util/file.h"
#include "util/paths.h"

#define EVENTS_PATH STATE_FOLDER "/events"
#define LOCK_PATH RUN_FOLDER "/events.lock"
#define LOCK_WAIT (2 * SECOND)

static const struct field note_fields[] = {
	TEXT_FIELD(struct event_log, finding, "finding"),
	AMOUNT_FIELD(struct event_log, finding_since, "since"),
	AMOUNT_FIELD(struct event_log, incomplete_before, "incomplete_before"),
	NUMBER_FIELD(struct event_log, published, "published", 0, UINT32_MAX),
	{ 0 },
};

static const struct field event_fields[] = {
	NUMBER_FIELD(struct logged_event, event.kind, "kind", 0, EVENT_KIND_COUNT - 1),
	NUMBER_FIELD(struct logged_event, event.cause, "cause", 0, CAUSE_COUNT - 1),
	TEXT_FIELD(struct logged_event, event.port, "port"),
	NUMBER_FIELD(struct logged_event, event.count, "count", 0, UINT32_MAX),
	AMOUNT_FIELD(struct logged_event, event.after, "after"),
	AMOUNT_FIELD(struct logged_event, event.before, "before"),
	TEXT_FIELD(struct logged_event, event.remote.name, "switch"),
	NUMBER_FIELD(struct logged_event, event.remote.port, "switch_port", 0, UINT8_MAX),
	NUMBER_FIELD(struct logged_event, event.remote.hosts, "switch_hosts", 0, UINT8_MAX),
	TEXT_FIELD(struct logged_event, event.detail, "detail"),
	AMOUNT_FIELD(struct logged_event, loss_after, "loss_after"),
	FLAG_FIELD(struct logged_event, reported, "reported"),
	FLAG_FIELD(struct logged_event, told, "told"),
	{ 0 },
};

static void write_log(const void *object, FILE *out)
{
	const struct event_log *log = object;

	format_write(out, "note", note_fields, log);
	for (unsigned i = 0; i < log->count; i++)
		format_write(out, "event", event_fields, &log->events[i]);
}

static void read_line(void *object, struct line *line)
{
	struct event_log *log = object;

	format_read(line, "note", note_fields, log);
	if (log->count < LOGGED_EVENTS)
		log->count += format_read(line, "event", event_fields, &log->events[log->count]);
}

const struct format event_file_format = { "events", 1 << 20, true, write_log, read_line };

static enum load load(struct event_log *log, struct error *error)
{
	*log = (struct event_log){ 0 };
	enum load result = format_load(&event_file_format, EVENTS_PATH, log, error);

	if (result != LOAD_OK)
		*log = (struct event_log){ 0 };
	return result;
}

void event_file_load(struct event_log *log)
{
	struct error ignored;

	load(log, &ignored);
}

int event_file_begin(struct event_log *log, struct error *error)
{
	int lock = file_open_private(LOCK_PATH, error);

	if (lock < 0)
		return -1;
	if (file_lock(lock, clock_uptime() + LOCK_WAIT) < 0)
		error_system(error, "lock", LOCK_PATH);
	else if (load(log, error) <= LOAD_DAMAGED)
		return lock;
	file_close(lock);
	return -1;
}

int event_file_commit(int lock, const struct event_log *log, struct error *error)
{
	int result = format_save(&event_file_format, EVENTS_PATH, log, error);

	file_close(lock);
	return result;
}
