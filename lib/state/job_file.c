#include "state/job_file.h"

#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "util/file.h"
#include "util/paths.h"

/* The format's version is in the name, so that two releases never read each other's. */
#define JOB_STATES_PATH RUN_FOLDER "/tickets.1"
#define PLACES 4096

static off_t place_of(uint32_t job)
{
	return (off_t)(job % PLACES * sizeof(struct job_state));
}

int job_state_file_open(struct error *error)
{
	return file_open_private(JOB_STATES_PATH, error);
}

void job_state_file_load(int fd, uint32_t job, struct job_state *job_state)
{
	if (pread(fd, job_state, sizeof(*job_state), place_of(job)) != sizeof(*job_state) || job_state->job != job)
		*job_state = (struct job_state){ .job = job };
	job_state->mode[sizeof(job_state->mode) - 1] = '\0';
	job_state->moved[sizeof(job_state->moved) - 1] = '\0';
}

struct job_state job_state_file_read(uint32_t job)
{
	struct job_state job_state;
	struct error ignored; /* whoever saves a state complains */
	int fd = job_state_file_open(&ignored);

	job_state_file_load(fd, job, &job_state);
	file_close(fd);
	return job_state;
}

int job_state_file_save(int fd, const struct job_state *job_state, struct error *error)
{
	struct job_state stored;

	job_state_file_load(fd, job_state->job, &stored);
	if (memcmp(&stored, job_state, sizeof(stored)) == 0 ||
	    pwrite(fd, job_state, sizeof(*job_state), place_of(job_state->job)) == sizeof(*job_state))
		return 0;
	return error_system(error, "write", JOB_STATES_PATH);
}

uint32_t job_state_file_claim(int fd, uint32_t job, uint32_t topics)
{
	struct error ignored; /* better told twice than never */
	struct job_state job_state;

	if (!topics || file_lock(fd, clock_uptime() + SECOND) < 0)
		return topics;
	job_state_file_load(fd, job, &job_state);
	topics &= ~job_state.told;
	job_state.told |= topics;
	job_state_file_save(fd, &job_state, &ignored);
	flock(fd, LOCK_UN);
	return topics;
}
