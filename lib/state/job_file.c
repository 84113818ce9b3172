#include "state/job_file.h"

#include <fcntl.h>
#include <glob.h>
#include <inttypes.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "state/node_jobs.h"
#include "util/file.h"
#include "util/paths.h"

#define FOLDER RUN_FOLDER "/job"
#define FILE_LIMIT 16384
#define KEPT_FILES 1000

static const struct field fields[] = {
	NUMBER_FIELD(struct job_state, told, "told", 0, UINT32_MAX),
	TEXT_FIELD(struct job_state, mode, "mode"),
	FLAG_FIELD(struct job_state, may_restart, "may_restart"),
	TEXT_FIELD(struct job_state, moved, "moved"),
	NUMBER_FIELD(struct job_state, turned_away, "turned_away", 0, UINT32_MAX),
	NUMBER_FIELD(struct job_state, refused_run, "refused_run", 0, UINT32_MAX),
	FLAG_FIELD(struct job_state, is_requeued, "is_requeued"),
	AMOUNT_FIELD(struct job_state, began, "began"),
	FLAG_FIELD(struct job_state, began_on_fault, "began_on_fault"),
	AMOUNT_FIELD(struct job_state, fault_at, "fault_at"),
	TEXT_FIELD(struct job_state, fault, "fault"),
	AMOUNT_FIELD(struct job_state, hang, "hang"),
	AMOUNT_FIELD(struct job_state, traffic.busy_time, "busy_time"),
	AMOUNT_FIELD(struct job_state, traffic.busy_kib, "busy_kib"),
	AMOUNT_FIELD(struct job_state, traffic.since, "quiet_since"),
	AMOUNT_FIELD(struct job_state, traffic.kib, "quiet_kib"),
	FLAG_FIELD(struct job_state, traffic.is_shared, "is_shared"),
	AMOUNT_FIELD(struct job_state, traffic.read_at, "read_at"),
	AMOUNT_FIELD(struct job_state, traffic.counted_kib, "counted_kib"),
	NUMBER_FIELD(struct job_state, traffic.counters, "counters", 0, UINT32_MAX),
	FLAG_FIELD(struct job_state, traffic.had_fault, "had_fault"),
	FLAG_FIELD(struct job_state, traffic.had_company, "had_company"),
	{ 0 },
};

static void write_state(const void *state, FILE *out)
{
	format_write(out, "job", fields, state);
}

static void read_line(void *state, struct line *line)
{
	format_read(line, "job", fields, state);
}

static const struct format job_file_format = { "job", FILE_LIMIT, false, write_state, read_line };

/* A job that began under a release before 0.3 has its state in that release's one file of 4,096 places. */
static void migrate(struct job_state *state)
{
	struct {
		uint32_t job, told;
		uint8_t refused_run;
		char mode[15];
		uint8_t may_restart, began_on_fault, turned_away, spare;
		char moved[480];
	} old;
	int fd = open(RUN_FOLDER "/tickets.1", O_RDONLY | O_CLOEXEC);

	if (pread(fd, &old, sizeof(old), (off_t)(state->job % 4096 * sizeof(old))) == sizeof(old) &&
	    old.job == state->job) {
		state->told = old.told;
		state->refused_run = old.refused_run;
		state->may_restart = old.may_restart;
		state->began_on_fault = old.began_on_fault;
		state->turned_away = old.turned_away;
		text_format(state->mode, sizeof(state->mode), "%.*s", (int)sizeof(old.mode), old.mode);
		text_format(state->moved, sizeof(state->moved), "%.*s", (int)sizeof(old.moved), old.moved);
	}
	file_close(fd);
}

struct job_state *job_file_begin(struct job_file *file)
{
	const struct job_state blank = { .job = file->state.job };
	char text[FILE_LIMIT + 1];

	file_lock(file->fd, clock_uptime() + SECOND);
	ssize_t length = pread(file->fd, text, FILE_LIMIT, 0);

	text[MAX(length, 0)] = '\0';
	file->state = blank;
	if (length <= 0)
		migrate(&file->state);
	else if (format_parse(&job_file_format, text, (size_t)length, &file->state, IGNORED) != LOAD_OK)
		file->state = blank; /* whoever could not write it has complained */
	return &file->state;
}

static void mark_if_watched(const struct job_state *state)
{
	struct path path = file_path_format(WATCHED_FOLDER "/%" PRIu32, state->job);

	if (state->hang)
		file_close(file_open_private(path.text, IGNORED)); /* if this fails, so does writing the state */
	else
		unlink(path.text);
}

int job_file_commit(struct job_file *file, struct error *error)
{
	size_t length;
	char *text = format_render(&job_file_format, &file->state, &length);
	bool is_saved = text && pwrite(file->fd, text, length, 0) == (ssize_t)length &&
			ftruncate(file->fd, (off_t)length) == 0;
	int result = is_saved ? 0 : error_system(error, "write the job's state in", FOLDER);

	mark_if_watched(&file->state);
	flock(file->fd, LOCK_UN);
	free(text);
	return result;
}

static time_t changed_at(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 ? status.st_mtime : 0;
}

static int latest_first(const void *one, const void *other)
{
	time_t first = changed_at(*(char *const *)one), second = changed_at(*(char *const *)other);

	return COMPARE(second, first);
}

/* Removes old files once an hour. It tells the time by a file that was just made, and by the file .cleaned. */
static void clean_up(time_t now)
{
	glob_t files;

	if (llabs(now - changed_at(FOLDER "/.cleaned")) < HOUR / SECOND)
		return;
	unlink(FOLDER "/.cleaned");
	file_close(file_open_private(FOLDER "/.cleaned", IGNORED));
	if (glob(FOLDER "/*", GLOB_NOSORT, NULL, &files) != 0)
		return;
	if (files.gl_pathc > KEPT_FILES)
		qsort((void *)files.gl_pathv, files.gl_pathc, sizeof(*files.gl_pathv), latest_first);
	for (size_t i = KEPT_FILES; i < files.gl_pathc; i++)
		if (!node_jobs_has_step(text_id(basename(files.gl_pathv[i]))))
			unlink(files.gl_pathv[i]);
	globfree(&files);
}

int job_file_open(struct job_file *file, uint32_t job, struct error *error)
{
	struct stat status;
	struct path path = file_path_format(FOLDER "/%" PRIu32, job);

	*file = (struct job_file){ file_open_private(path.text, error), { .job = job } };
	if (fstat(file->fd, &status) < 0)
		return -1;
	if (status.st_size == 0)
		clean_up(status.st_mtime);
	job_file_begin(file);
	flock(file->fd, LOCK_UN);
	return 0;
}

void job_file_close(struct job_file *file)
{
	file_close(file->fd);
	file->fd = -1;
}

struct job_state job_file_read(uint32_t job)
{
	struct job_file file;

	job_file_open(&file, job, IGNORED); /* whoever saves a state complains */
	job_file_close(&file);
	return file.state;
}

uint32_t job_file_claim(struct job_file *file, uint32_t topics)
{
	if (!(topics & ~file->state.told))
		return 0;
	topics &= ~job_file_begin(file)->told;
	file->state.told |= topics;
	job_file_commit(file, IGNORED); /* better told twice than never */
	return topics;
}
