/* One probe runs on a node at a time. It keeps the lock while it lives, so none piles up behind a stuck one. */
#include "check/check.h"

#include <errno.h>
#include <signal.h>

#include "state/history_file.h"
#include "state/record_file.h"
#include "util/child.h"
#include "util/file.h"

#define LONGEST_SHARING (2 * SECOND)
#define SHARING_PAUSE 5

static int open_lock(const struct check *check)
{
	const char *folder = check->options.lock_folder;

	return folder ? file_open_private(file_path(folder, "probe.lock").text, IGNORED) : -1;
}

static bool is_still_stuck(const struct check *check)
{
	const char *folder = check->options.state_folder;
	struct moment now = clock_moment();
	struct history history = { 0 };
	bool stuck = folder && history_file_load(folder, &history, IGNORED) != LOAD_DAMAGED && history.stuck.pid &&
		     clock_between(&history.lifetime.read_at, &now) >= 0 && kill(history.stuck.pid, 0) == 0;

	history_clear(&history);
	return stuck;
}

enum probe_lock probe_lock_take(struct check *check, int64_t deadline)
{
	int lock = open_lock(check);
	bool taken = lock < 0 || file_lock(lock, 0) == 0 || errno != EWOULDBLOCK;
	bool stuck = !taken && is_still_stuck(check);

	if (taken || (!stuck && file_lock(lock, deadline) == 0)) {
		check->lock = lock;
		return LOCK_TAKEN;
	}
	file_close(lock);
	return stuck || is_still_stuck(check) ? LOCK_STUCK : LOCK_BUSY;
}

void probe_lock_release(struct check *check)
{
	if (check->probe > 0 && !check->snapshot->abandoned) {
		child_collect(check->probe);
		check->probe = 0;
	}
	file_close(check->lock);
	check->lock = -1;
}

bool probe_lock_share(struct check *check)
{
	struct record *record = &check->record;
	int lock = open_lock(check);
	int64_t deadline = clock_uptime() + MIN(check->config.timeout, LONGEST_SHARING);
	bool busy = lock >= 0 && file_lock(lock, 0) < 0, fresh = false;
	struct moment start = busy ? clock_moment() : (struct moment){ 0 };

	while (busy && !fresh && clock_uptime() < deadline) {
		clock_sleep(SHARING_PAUSE);
		busy = file_lock(lock, 0) < 0;
		bool known = record_file_load(record, IGNORED) == 0;

		/* The lock may belong to a stuck probe, which will save no further record. */
		busy &= !known || record_suits_strict(record);
		fresh = known && clock_between(&start, &record->taken) >= 0;
	}
	file_close(lock);
	return fresh && record_suits_strict(record);
}
