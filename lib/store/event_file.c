#include "store/event_file.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "util/file.h"
#include "util/paths.h"
#include "util/text.h"

#define EVENTS_PATH STATE_FOLDER "/events"
#define LOCK_PATH RUN_FOLDER "/events.lock"
#define LOCK_WAIT (2 * SECOND)

#define JOB_FIELD(i) NUMBER_FIELD(struct logged_event, event.jobs[i], "job" #i, 0, UINT32_MAX)

static const struct field log_fields[] = {
	NUMBER_FIELD(struct event_log, serial, "serial", 0, UINT32_MAX),
	AMOUNT_FIELD(struct event_log, incomplete_before, "incomplete_before"),
	{ 0 },
};

static const struct field publication_fields[] = {
	TEXT_FIELD(struct publication, node, "node"),
	NUMBER_FIELD(struct publication, fingerprint, "fingerprint", 0, UINT32_MAX),
	AMOUNT_FIELD(struct publication, at, "at"),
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
	JOB_FIELD(0),
	JOB_FIELD(1),
	JOB_FIELD(2),
	JOB_FIELD(3),
	AMOUNT_FIELD(struct logged_event, excused, "excused"),
	NUMBER_FIELD(struct logged_event, reviews, "reviews", 0, UINT8_MAX),
	NUMBER_FIELD(struct logged_event, serial, "serial", 0, UINT32_MAX),
	FLAG_FIELD(struct logged_event, is_new, "new"),
	TEXT_FIELD(struct logged_event, jobs, "untold"),
	{ 0 },
};

static void write_log(const void *object, FILE *out)
{
	const struct event_log *log = object;

	format_write(out, "log", log_fields, log);
	for (unsigned i = 0; i < log->publication_count; i++)
		format_write(out, "published", publication_fields, &log->publications[i]);
	for (unsigned i = 0; i < log->count; i++)
		format_write(out, "event", event_fields, &log->events[i]);
}

static void read_line(void *object, struct line *line)
{
	struct event_log *log = object;

	format_read(line, "log", log_fields, log);
	if (log->publication_count < NODES_OF_A_HOST)
		log->publication_count += format_read(line, "published", publication_fields,
						      &log->publications[log->publication_count]);
	if (log->count < LOGGED_EVENTS)
		log->count += format_read(line, "event", event_fields, &log->events[log->count]);
}

const struct format event_file_format = { "events", 1 << 20, true, write_log, read_line };

/* Every job start loads the log, and need not touch the pages of events that it does not have. */
static void clear(struct event_log *log)
{
	memset(log, 0, offsetof(struct event_log, events));
}

static enum load load(struct event_log *log, struct error *error)
{
	clear(log);
	enum load result = format_load(&event_file_format, EVENTS_PATH, log, error);

	if (result != LOAD_OK)
		clear(log);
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

int event_file_remove(struct error *error)
{
	return unlink(EVENTS_PATH) == 0 || errno == ENOENT ? 0 : error_system(error, "remove", EVENTS_PATH);
}

static struct path doubt_path(const char *node)
{
	struct path path;

	text_format(path.text, sizeof(path.text), RUN_FOLDER "/note-in-doubt.%s", node);
	return path;
}

void event_file_set_doubt(const char *node, bool is_in_doubt)
{
	struct error ignored; /* the log's own failure has been reported */

	if (is_in_doubt)
		file_update(doubt_path(node).text, "", 0, false, &ignored);
	else
		unlink(doubt_path(node).text);
}

bool event_file_has_doubt(const char *node)
{
	return access(doubt_path(node).text, F_OK) == 0;
}
